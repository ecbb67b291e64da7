//! Statements built from fragments. sqlx's own builder writes `?` for the `Any` driver, which PostgreSQL rejects.

use std::fmt::Write;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe, Row};

use crate::Result;

/// SQLite takes longer to bind each parameter the more a statement has.
pub(crate) const ROWS_PER_STATEMENT: usize = 50;

/// `sql!("… WHERE id = ?", id)`: a literal with one `?` for each value.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Sql::new($text, vec![$($value.into()),*])
    };
}

/// An enum that is stored and shown as text.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                Self::ALL.iter().copied().find(|value| value.name() == text).ok_or_else(|| {
                    format!("\"{text}\" is not one of {}", [$($text),*].join(", "))
                })
            }
        }
    };
}

#[derive(Clone)]
pub(crate) enum Value {
    Integer(i64),
    Text(Option<String>),
}

/// The text is made of literals only, so values can reach the database in no way but as parameters.
#[derive(Clone)]
pub(crate) struct Sql {
    text: String,
    values: Vec<Value>,
}

impl Sql {
    pub fn new(text: &'static str, values: Vec<Value>) -> Self {
        Self { text: text.to_owned(), values }
    }

    /// `(?, ?, …)`, for `IN`. An empty list matches nothing.
    pub fn list(values: &[String]) -> Self {
        let marks = if values.is_empty() { "NULL".to_owned() } else { vec!["?"; values.len()].join(", ") };
        Self { text: format!("({marks})"), values: values.iter().map(Value::from).collect() }
    }

    pub fn then(mut self, next: Self) -> Self {
        self.text.push(' ');
        self.text.push_str(&next.text);
        self.values.extend(next.values);
        self
    }

    /// Appends a condition with one `?`, if there is a value for it.
    pub fn filter(self, condition: &'static str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.then(Self::new(condition, vec![value.into()])),
            None => self,
        }
    }

    /// The number of rows changed.
    pub async fn execute(self, connection: &mut AnyConnection) -> Result<u64> {
        Ok(self.into_query().execute(connection).await?.rows_affected())
    }

    pub async fn rows(self, connection: &mut AnyConnection) -> Result<Vec<AnyRow>> {
        Ok(self.into_query().fetch_all(connection).await?)
    }

    /// Runs to the end, since SQLite commits a statement with `RETURNING` only after its last row.
    pub async fn row(self, connection: &mut AnyConnection) -> Result<Option<AnyRow>> {
        Ok(self.rows(connection).await?.pop())
    }

    fn into_query(self) -> Query<'static, Any, AnyArguments> {
        let mut text = String::with_capacity(self.text.len() + 2 * self.values.len());
        for (number, part) in self.text.split('?').enumerate() {
            if number > 0 {
                // Writing to a string cannot fail.
                let _ = write!(text, "${number}");
            }
            text.push_str(part);
        }
        self.values.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, value| match value {
            Value::Integer(integer) => query.bind(integer),
            // PostgreSQL rejects NUL. Documents hold none, since JSON escapes it.
            Value::Text(Some(text)) if text.contains('\0') => query.bind(text.replace('\0', "\u{FFFD}")),
            Value::Text(text) => query.bind(text),
        })
    }
}

/// The first column of each row.
pub(crate) async fn texts(select: Sql, connection: &mut AnyConnection) -> Result<Vec<String>> {
    select.rows(connection).await?.iter().map(|row| Ok(row.try_get(0)?)).collect()
}

pub(crate) async fn insert_all<T: Sync>(
    connection: &mut AnyConnection,
    head: &'static str,
    items: &[T],
    row: impl Fn(&T) -> Sql + Send,
    tail: &'static str,
) -> Result<()> {
    for items in items.chunks(ROWS_PER_STATEMENT) {
        let rows = items.iter().map(&row).reduce(|rows, next| rows.then(sql!(",")).then(next));
        sql!(head).then(rows.unwrap_or(sql!(""))).then(sql!(tail)).execute(connection).await?;
    }
    Ok(())
}

/// Runs a statement that ends in `IN` for all the ids, and gives the number of rows changed.
pub(crate) async fn execute_for_all(
    connection: &mut AnyConnection,
    statement: impl Fn() -> Sql + Send,
    ids: &[String],
) -> Result<u64> {
    let mut changed = 0;
    for ids in ids.chunks(ROWS_PER_STATEMENT) {
        changed += statement().then(Sql::list(ids)).execute(connection).await?;
    }
    Ok(changed)
}

/// The pattern for `LIKE ? ESCAPE '!'` that finds this text anywhere.
pub(crate) fn containing(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

/// Reads a column that holds a [`named_enum`].
pub(crate) fn get_named<T: std::str::FromStr<Err = String>>(row: &AnyRow, column: &str) -> Result<T> {
    Ok(row.try_get::<String, _>(column)?.parse().map_err(|error: String| sqlx::Error::Decode(error.into()))?)
}

pub(crate) fn get_count(row: &AnyRow, column: &str) -> Result<u64> {
    Ok(row.try_get::<i64, _>(column)? as u64)
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<u64> for Value {
    fn from(count: u64) -> Self {
        Self::Integer(i64::try_from(count).unwrap_or(i64::MAX))
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(Some(text))
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<T: Into<String>> From<Option<T>> for Value {
    fn from(text: Option<T>) -> Self {
        Self::Text(text.map(Into::into))
    }
}
