//! Chat with a configured provider: limits, retries and token counts.
