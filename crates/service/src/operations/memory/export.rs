//! The memory as a TMX file, in pieces.

use futures_util::stream::{self, BoxStream, StreamExt};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_formats::memory::{TMX_END, TmxUnit, tmx_start};
use tolka_store::memory::{Entries, Order};

use super::entries::read_cursor;
use super::{GetMemory, MemoryFilter};
use crate::memory::Entry;
use crate::service::blocking;
use crate::{Call, Operation, Result, Service, Session, Spec};

const ENTRIES_PER_PIECE: usize = 2000;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ExportMemory {
    #[serde(flatten)]
    pub filter: MemoryFilter,
    /// The `next_cursor` of the piece before.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TmxPiece {
    pub tmx: String,
    pub next_cursor: Option<String>,
}

impl Operation for ExportMemory {
    type Output = TmxPiece;

    const SPEC: Spec = Spec {
        name: "export_memory",
        title: "Export the memory",
        description: "The translation memory as TMX 1.4. The pieces, joined in order, make one file.",
        ..GetMemory::SPEC
    };

    async fn run(self, call: Call<'_>) -> Result<TmxPiece> {
        let (filter, first) = (self.filter.read()?, read_cursor(&self.cursor)?);
        let (store, order) = (call.store().await?, Order::OldestFirst(first.unwrap_or(0)));
        let entries = store.entries(&call.session.caller, &filter, order, ENTRIES_PER_PIECE as u64 + 1).await?;
        blocking(move || piece(if first.is_none() { tmx_start() } else { String::new() }, &entries)).await
    }
}

fn piece(mut tmx: String, entries: &Entries) -> Result<TmxPiece> {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_key(|stored| stored.id);
    for stored in entries.iter().take(ENTRIES_PER_PIECE) {
        let Entry { from, to, origin, updated_at, segment, target, .. } = &serde_json::from_str(stored.document)?;
        let changed =
            &Timestamp::from_millisecond(*updated_at).unwrap_or_default().strftime("%Y%m%dT%H%M%SZ").to_string();
        TmxUnit { from, to, segment, target, origin: origin.name(), changed }.write(&mut tmx);
    }
    let next_cursor = entries.get(ENTRIES_PER_PIECE).map(|stored| stored.id.to_string());
    tmx.extend(next_cursor.is_none().then_some(TMX_END));
    Ok(TmxPiece { tmx, next_cursor })
}

impl Service {
    /// All the pieces of `export_memory`. A bad filter is refused before the first.
    pub async fn export_memory(
        &self,
        session: Session,
        filter: MemoryFilter,
    ) -> Result<BoxStream<'static, Result<String>>> {
        let first = self.call(&session, ExportMemory { filter: filter.clone(), cursor: None }).await?;
        let service = self.clone();
        let later = stream::try_unfold(first.next_cursor, move |cursor| {
            let (service, session, filter) = (service.clone(), session.clone(), filter.clone());
            async move {
                if cursor.is_none() {
                    return Ok(None);
                }
                let piece = service.call(&session, ExportMemory { filter, cursor }).await?;
                Ok(Some((piece.tmx, piece.next_cursor)))
            }
        });
        Ok(stream::iter([Ok(first.tmx)]).chain(later).boxed())
    }
}
