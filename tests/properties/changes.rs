use structured_yaml_diff::diff::{Change, Child, Detail, compare};
use structured_yaml_diff::report::Options;
use structured_yaml_diff::yaml::{Node, Text, embedded_json, print};

use super::{for_seeds, report, trees};
use crate::support::json;

/// `old` after `change`. Only what the change tree calls new is taken from its new side.
fn apply(old: &Node, change: &Change) -> Node {
    let children = match &change.detail {
        Detail::Replaced | Detail::Reformatted => return change.new.clone(),
        Detail::Json(inside) => {
            let tree = |node: &Node| embedded_json(node.as_str().unwrap()).unwrap();
            assert_eq!(apply(&tree(old), inside), tree(&change.new));
            return change.new.clone();
        }
        Detail::Children(children) => children,
    };
    let entries = |node: &Node| -> Vec<(Text, Node)> {
        let items = node.as_list().into_iter().flatten().map(|item| ("".into(), item.clone()));
        node.as_map().map_or_else(|| items.collect(), |map| map.entries().to_vec())
    };
    let (mut olds, news): (Vec<_>, _) =
        (entries(old).into_iter().map(Some).collect(), entries(&change.new));
    let mut result = Vec::new();
    for child in children {
        match child {
            Child::Removed { old } => drop(olds[*old].take().unwrap()),
            Child::Added { new } => result.push(news[*new].clone()),
            Child::MovedAway { .. } => {}
            Child::Kept { old, change, .. } | Child::MovedHere { old, change, .. } => {
                let (key, value) = olds[*old].take().unwrap();
                result.push((key, change.as_ref().map_or(value.clone(), |it| apply(&value, it))));
            }
        }
    }
    assert!(olds.iter().all(Option::is_none), "an old child is not accounted for");
    match old.as_map() {
        Some(_) => result.into_iter().collect(),
        None => result.into_iter().map(|(_, item)| item).collect(),
    }
}

#[test]
fn the_change_tree_applied_to_the_old_side_gives_the_new_side() {
    for_seeds(4000, |rng| {
        let old = trees::document(rng);
        let new = trees::edited(rng, &old);
        let applied = compare(&old, &new, &[]).map_or(old.clone(), |change| apply(&old, &change));
        assert_eq!(applied, new, "from {}", json(&old));
    });
}

#[test]
fn applying_no_leaf_gives_the_old_side_and_applying_all_leaves_nothing_to_change() {
    for_seeds(4000, |rng| {
        let old = trees::document(rng);
        let new = trees::edited(rng, &old);
        let Some(change) = compare(&old, &new, &[]) else { return };
        let leaves = change.leaves(Vec::new());
        assert_eq!(change.partly_applied(leaves.iter().map(|_| None)), old);
        let applied = change.partly_applied(leaves.iter().map(Some));
        assert_eq!(applied.without_nulls(), new.without_nulls(), "from {}", json(&old));
    });
}

#[test]
fn every_planted_edit_is_printed() {
    for_seeds(3000, |rng| {
        let old = trees::document(rng);
        let plant = match rng.u8(..3) {
            0 => "walnut".to_owned(),
            1 => format!("{}\nwalnut\n{}", trees::text(rng), trees::text(rng)),
            _ => format!("{{\"a\": [\"walnut\"], \"b\": {}}}", json(&trees::tree(rng, 1))),
        };
        let edited = trees::edited(rng, &old);
        let new = trees::planted(rng, &edited, &plant.as_str().into());
        let options = Options { context: rng.usize(..3), ..Options::default() };
        for (marker, from, to) in [('+', &old, &new), ('-', &new, &old)] {
            let text = report(std::slice::from_ref(from), std::slice::from_ref(to), &options);
            let shows_plant = |line: &str| line.starts_with(marker) && line.contains("walnut");
            assert!(text.lines().any(shows_plant), "{}\n{}\n{text}", json(from), json(to));
        }
    });
}

#[test]
fn a_difference_always_prints_a_marked_line_and_nothing_invisible() {
    for_seeds(4000, |rng| {
        let old = [trees::document(rng)];
        let new = [trees::edited(rng, &old[0])];
        let text = report(&old, &new, &Options::default());
        let sides = format!("{}\n{}\n{text}", json(&old[0]), json(&new[0]));
        let is_marked = |line: &str| line.starts_with(['-', '+']) || line.contains("formatting");
        assert_eq!(text.lines().skip(1).any(is_marked), old != new, "{sides}");
        assert_eq!(text.lines().filter(|line| *line == "---").count(), usize::from(old != new));
        assert!(!text.contains(|c| print::is_invisible(c) && !"\n\t".contains(c)), "{sides}");
    });
}
