//! Sorts things that depend on each other.

use std::fmt::{self, Display};

/// Things that cannot be sorted, since each depends on the next and the last on the first.
#[derive(Debug)]
pub struct Circle(Vec<String>);

impl Circle {
    pub fn includes(&self, name: &str) -> bool {
        self.0.iter().any(|member| member == name)
    }
}

impl Display for Circle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {} is a circle of dependencies; remove one of them", self.0.join(" -> "), self.0[0])
    }
}

impl std::error::Error for Circle {}

/// Puts each item after those that it `depends_on`, and otherwise keeps their order.
pub fn dependencies_first<T: Display>(
    mut items: Vec<T>,
    depends_on: impl Fn(&T, &T) -> bool,
) -> Result<Vec<T>, Circle> {
    let mut sorted = Vec::new();
    while !items.is_empty() {
        // Follows the first item's dependencies to one that waits for nothing.
        let (mut path, mut last) = (vec![0], 0);
        while let Some(next) = items.iter().position(|other| depends_on(&items[last], other)) {
            if let Some(start) = path.iter().position(|seen| *seen == next) {
                return Err(Circle(path[start..].iter().map(|&index| items[index].to_string()).collect()));
            }
            path.push(next);
            last = next;
        }
        sorted.push(items.remove(last));
    }
    Ok(sorted)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `ab` says that a depends on b.
    fn sorted(items: &str, edges: &str) -> Result<String, String> {
        let sorted = dependencies_first(items.chars().collect(), |a, b| edges.contains(&format!("{a}{b}")));
        sorted.map(String::from_iter).map_err(|circle| circle.to_string())
    }

    #[test]
    fn dependencies_come_first_and_the_rest_keep_their_order() {
        assert_eq!(sorted("abcd", "ab ac bc").unwrap(), "cbad");
        assert_eq!(sorted("abc", "").unwrap(), "abc");
    }

    #[test]
    fn a_circle_is_named_without_what_only_leads_to_it() {
        assert!(sorted("abc", "ab bc cb").unwrap_err().starts_with("b -> c -> b is a circle"));
        assert!(sorted("a", "aa").unwrap_err().starts_with("a -> a is a circle"));
    }
}
