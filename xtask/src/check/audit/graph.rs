//! Which binaries a loader brings in with each other.

use std::collections::{BTreeSet, HashMap};

use super::{Link, Links, Member, Part, Provider, package::file_name};

/// A library that a part needs.
pub(super) struct Edge<'a> {
    pub link: Link<'a>,
    /// The index of the part that the loader would open, if that is shipped.
    pub shipped: Option<usize>,
}

/// Parts are named by their index in the list that it was made from.
pub(super) struct Graph<'a> {
    edges: Vec<Vec<Edge<'a>>>,
    /// For each part, those that need it.
    users: Vec<Vec<usize>>,
}

/// Some parts with all that they need, directly or not.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub shipped: BTreeSet<usize>,
    /// The libraries that come from the system or from nowhere.
    pub outside: BTreeSet<&'a str>,
}

impl<'a> Graph<'a> {
    pub fn new(parts: &[Part<'a>], links: &Links<'a>) -> Self {
        let mut by_name: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.slice.kind.is_loaded()) {
            // A file that is needed by its soname is often a link, whose target has that soname.
            let names = [Some(part.member.name()), part.slice.soname.as_deref().map(file_name)];
            for name in names.into_iter().flatten() {
                by_name.entry((part.member.folder(), name)).or_default().push(index);
            }
        }
        let opened = |user: &Part<'a>, file: &'a Member| {
            let fits = |index: &usize| {
                let other = &parts[*index];
                other.slice.machine == user.slice.machine
                    && (std::ptr::eq(other.member, file) || file.binary().is_none())
            };
            by_name.get(&(file.folder(), file.name()))?.iter().copied().find(fits)
        };

        let mut graph = Self { edges: Vec::new(), users: vec![Vec::new(); parts.len()] };
        for (index, part) in parts.iter().enumerate() {
            let mut edges = Vec::new();
            for link in links.of(part) {
                let shipped = match link.provider {
                    Provider::Package(file) | Provider::OtherArchive(file) => opened(part, file),
                    _ => None,
                };
                if let Some(needed) = shipped {
                    graph.users[needed].push(index);
                }
                edges.push(Edge { link, shipped });
            }
            graph.edges.push(edges);
        }
        graph
    }

    pub fn needs(&self, part: usize) -> &[Edge<'a>] {
        &self.edges[part]
    }

    /// What is loaded when this part is opened by itself.
    pub fn scope_of(&self, part: usize) -> Scope<'a> {
        self.scope(vec![part])
    }

    /// What is loaded when anything that needs this part is opened.
    pub fn scope_of_users(&self, part: usize) -> Scope<'a> {
        let (mut users, mut waiting) = (BTreeSet::new(), vec![part]);
        while let Some(next) = waiting.pop() {
            if users.insert(next) {
                waiting.extend(&self.users[next]);
            }
        }
        self.scope(Vec::from_iter(users))
    }

    fn scope(&self, mut waiting: Vec<usize>) -> Scope<'a> {
        let mut scope = Scope::default();
        while let Some(next) = waiting.pop() {
            if !scope.shipped.insert(next) {
                continue;
            }
            for edge in &self.edges[next] {
                match edge.shipped {
                    Some(needed) => waiting.push(needed),
                    None => scope.outside.extend([edge.link.name]),
                }
            }
        }
        scope
    }
}
