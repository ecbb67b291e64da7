-- Credits, usage, events and feedback.
SELECT 1;
