//! Listing, setting and deleting style guides.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Scope, StoredStyleGuide};
use tolka_text::Language;

use crate::operations::access::WITHOUT_MCP;
use crate::operations::page::invalid_cursor;
use crate::operations::{Deleted, Page, Paging, check_label};
use crate::plan::MAX_GUIDANCE_CHARACTERS;
use crate::{Call, Confirmation, Effect, ErrorCode, Formality, Operation, Result, Spec, Surface};

const MOST_GUIDES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StyleGuide {
    pub name: String,
    /// `null` for every target language.
    pub language: Option<Language>,
    pub text: String,
    pub formality: Option<Formality>,
}

impl StyleGuide {
    pub(crate) fn read(StoredStyleGuide { name, language, text, formality }: StoredStyleGuide) -> Result<Self> {
        Ok(Self {
            name,
            language: Language::from_tag(&language),
            text,
            formality: serde_json::from_value(formality.into())?,
        })
    }
}

/// As it is stored.
fn language_key(language: Option<&str>) -> Result<String> {
    let language = language.filter(|language| !language.trim().is_empty());
    Ok(language.map(Language::parse).transpose()?.map(String::from).unwrap_or_default())
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListStyleGuides {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListStyleGuides {
    type Output = Page<StyleGuide>;

    const SPEC: Spec = Spec {
        name: "list_style_guides",
        title: "List style guides",
        description: "List the style guides with their texts.",
        toolset: "text",
        scope: Scope::GlossariesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<StyleGuide>> {
        let start = self.paging.cursor.as_deref().map_or(Ok(0), str::parse).map_err(|_| invalid_cursor())?;
        let guides = call.store().await?.style_guides(&call.session.caller, None).await?;
        let guides = (1_usize..).zip(guides).skip(start).take(self.paging.wanted());
        let items = guides.map(|(count, guide)| Ok((StyleGuide::read(guide)?, count.to_string())));
        Ok(self.paging.page(items.collect::<Result<_>>()?))
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SetStyleGuide {
    /// The one named `default` applies unless another is asked for.
    pub name: String,
    /// A target language. Without it, all.
    pub language: Option<String>,
    pub text: String,
    pub formality: Option<Formality>,
}

impl Operation for SetStyleGuide {
    type Output = StyleGuide;

    const SPEC: Spec = Spec {
        name: "set_style_guide",
        title: "Set a style guide",
        description: "Create or replace a style guide: rules on tone and wording for LLM engines, assistants and people.",
        toolset: "text",
        scope: Scope::GlossariesWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<StyleGuide> {
        check_label("name", &self.name)?;
        let guide = StoredStyleGuide {
            name: self.name.trim().to_owned(),
            language: language_key(self.language.as_deref())?,
            text: self.text.trim().replace("\r\n", "\n"),
            formality: serde_json::from_value(serde_json::json!(self.formality))?,
        };
        if guide.text.is_empty() && guide.formality.is_none() {
            return Err(ErrorCode::InvalidArgument.error("The style guide is empty. Give a `text` or a `formality`."));
        }
        if guide.text.chars().count() > MAX_GUIDANCE_CHARACTERS {
            let message = format!("A style guide can have {MAX_GUIDANCE_CHARACTERS} characters. Shorten it.");
            return Err(ErrorCode::TooLarge.error(message));
        }
        let (store, caller) = (call.store().await?, &call.session.caller);
        let others = store.style_guides(caller, None).await?;
        if others.iter().filter(|other| other.name != guide.name || other.language != guide.language).count()
            >= MOST_GUIDES
        {
            return Err(
                ErrorCode::TooLarge.error(format!("A workspace can have {MOST_GUIDES} style guides. Delete one."))
            );
        }
        store.set_style_guide(caller, guide.clone()).await?;
        StyleGuide::read(guide)
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DeleteStyleGuide {
    pub name: String,
    /// Without it, the guide for all languages.
    pub language: Option<String>,
}

impl Operation for DeleteStyleGuide {
    type Output = Deleted;

    const SPEC: Spec = Spec {
        name: "delete_style_guide",
        title: "Delete a style guide",
        description: "Erase a style guide. Plans that were made with it keep their copy.",
        toolset: "text",
        scope: Scope::GlossariesWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn confirmation(&self, _: Call<'_>) -> Result<Option<Confirmation>> {
        let message = format!("Erase the style guide \"{}\"? This cannot be undone.", self.name);
        Ok(Some(Confirmation { message, binding: String::new() }))
    }

    async fn run(self, call: Call<'_>) -> Result<Deleted> {
        let language = language_key(self.language.as_deref())?;
        if !call.store().await?.delete_style_guide(&call.session.caller, self.name.trim(), &language).await? {
            let message = format!("There is no style guide \"{}\" for that language. List them to find it.", self.name);
            return Err(ErrorCode::NotFound.error(message));
        }
        Ok(Deleted { id: self.name, deleted: true })
    }
}
