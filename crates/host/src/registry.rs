//! The tools of all servers, under names that a model can use.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use globset::{Glob, GlobSet};

use crate::Error;
use crate::server::Server;

/// Providers take 64 characters. The rest is for a number that tells two names apart.
const LONGEST_NAME: usize = 60;

pub(crate) struct Registry {
    /// Empty if every tool is allowed.
    allowed: GlobSet,
    /// By server and tool. A name is never given anew, so the conversation stays true when a server goes.
    names: HashMap<(usize, String), String>,
    taken: HashSet<String>,
    /// The server and the tool behind each name that is on offer now.
    routes: HashMap<String, (usize, String)>,
}

impl Registry {
    pub fn new(allow: &[String]) -> Result<Self, Error> {
        let globs = allow.iter().map(|pattern| Glob::new(pattern.trim())).collect::<Result<Vec<_>, _>>();
        let allowed =
            globs.and_then(GlobSet::new).map_err(|error| Error::Invalid(format!("Correct --allow: {error}.")))?;
        Ok(Self { allowed, names: HashMap::new(), taken: HashSet::new(), routes: HashMap::new() })
    }

    /// The allowed tools, by server and then by name, so that a provider can cache them.
    pub async fn refresh(&mut self, servers: &mut [Server]) -> Vec<tolka_llm::Tool> {
        let mut lists = join_all(servers.iter_mut().map(Server::tools)).await;
        let mut counts: HashMap<String, usize> = HashMap::new();
        for list in &mut lists {
            list.sort_by(|one, other| one.name.cmp(&other.name));
            list.dedup_by(|one, other| one.name == other.name);
            list.iter().for_each(|tool| *counts.entry(tool.name.to_string()).or_default() += 1);
        }
        self.routes.clear();
        let mut tools = Vec::new();
        for (index, tool) in
            lists.into_iter().enumerate().flat_map(|(index, list)| list.into_iter().map(move |tool| (index, tool)))
        {
            let (route, qualified) =
                ((index, tool.name.to_string()), format!("{}__{}", servers[index].name(), tool.name));
            let name = self.name(&route, &qualified, counts[&route.1] > 1);
            if self.allowed.is_empty() || [&route.1, &qualified, &name].iter().any(|name| self.allowed.is_match(name)) {
                self.routes.insert(name.clone(), route);
                let description = tool.description.unwrap_or_default().into_owned();
                tools.push(tolka_llm::Tool { name, description, input_schema: (*tool.input_schema).clone().into() });
            }
        }
        tools
    }

    pub fn route(&self, name: &str) -> Option<(usize, String)> {
        self.routes.get(name).cloned()
    }

    fn name(&mut self, route: &(usize, String), qualified: &str, clashes: bool) -> String {
        if let Some(name) = self.names.get(route) {
            return name.clone();
        }
        let is_fit = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
        let wanted = if clashes || self.taken.contains(&route.1) { qualified } else { &route.1 };
        let mut stem: String =
            wanted.chars().map(|letter| if is_fit(letter) { letter } else { '_' }).take(LONGEST_NAME).collect();
        // Gemini takes no other first character.
        if !stem.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
            stem.insert(0, '_');
        }
        let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        let name = candidates.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        self.names.insert(route.clone(), name.clone());
        name
    }
}
