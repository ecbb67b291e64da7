//! Markdown, MDX, HTML and EPUB.
