-- Glossaries.
SELECT 1;
