//! The translation memory.

use tolka_service::Result;

use super::Context;
use crate::console::Exit;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub async fn run(self, _: Context) -> Result<Exit> {
        match self {}
    }
}
