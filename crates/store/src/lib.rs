//! SQL, migrations, blobs and the work queue.
