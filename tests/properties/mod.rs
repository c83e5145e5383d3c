//! What must hold for every input, tried on random ones. Each case has its number as its seed.
//! `PROPERTY_ROUNDS=100 cargo test properties` tries a hundred times as many.

mod changes;
mod reading;
mod secrets;
mod trees;
mod writer;

use fastrand::Rng;
use structured_yaml_diff::diff::{Document, pair};
use structured_yaml_diff::disruption::Assessment;
use structured_yaml_diff::report::{Entry, Options, Report};
use structured_yaml_diff::yaml::Node;

fn for_seeds(count: u64, property: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    let rounds = std::env::var("PROPERTY_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for seed in 0..count * rounds {
        let outcome = std::panic::catch_unwind(|| property(&mut Rng::with_seed(seed)));
        assert!(outcome.is_ok(), "the property fails for the seed {seed}");
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn report(olds: &[Node], news: &[Node], options: &Options) -> String {
    let documents = |roots: &[Node]| -> Vec<Document> {
        roots.iter().map(|root| Document::new(root.clone(), &"values.yaml".into())).collect()
    };
    let pairs = pair(documents(olds), documents(news));
    let entries =
        pairs.iter().map(|pair| Entry::new(&Assessment::of(pair, &options.excludes), options));
    Report::new(entries.collect(), Vec::new(), options).render(None).unwrap()
}
