-- Workspaces, keys, uploads and signed links.
SELECT 1;
