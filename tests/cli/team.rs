//! Users, their roles and sign-ins, and the apps that they connect.
