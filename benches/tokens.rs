//! Holds `--max-tokens` against two real tokenizers: `cargo bench --bench tokens -- FOLDER`.
//! It fails if any output is over its budget, or if a tree that had more to say fills too little.

mod support;

use support::{cases, formatter, name, on_case, printed};

const BUDGETS: &[usize] = &[200, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 100_000];
const LEAST_FILL: f64 = 0.7;
/// In a smaller budget, a single block may be more than what [`LEAST_FILL`] leaves free.
const LEAST_FILLED_BUDGET: usize = 500;

fn main() {
    let tokenizers = [tiktoken_rs::cl100k_base().unwrap(), tiktoken_rs::o200k_base().unwrap()];
    let (cases, mut faults) = (cases(), Vec::new());
    println!("| Format | Outputs that were cut | Least fill | Most fill |\n|---|---|---|---|");
    for format in ["tree", "markdown", "unified", "summary", "json"] {
        let mut fills = Vec::new();
        for case in &cases {
            let run = |flags: &[&str]| {
                printed(on_case(formatter(), case).args(["-o", format]).args(flags))
            };
            let whole = run(&[]);
            for budget in BUDGETS {
                let text = run(&["--max-tokens", &budget.to_string()]);
                for tokenizer in &tokenizers {
                    let fill = tokenizer.encode_ordinary(&text).len() as f64 / *budget as f64;
                    let must_fill =
                        text != whole && format == "tree" && *budget >= LEAST_FILLED_BUDGET;
                    if fill > 1.0 || (must_fill && fill < LEAST_FILL) {
                        faults.push(format!(
                            "{} as {format} fills {fill:.2} of {budget}",
                            name(case)
                        ));
                    }
                    fills.extend((text != whole).then_some(fill));
                }
            }
        }
        fills.sort_by(f64::total_cmp);
        if let [least, .., most] = fills[..] {
            println!("| {format} | {} | {least:.2} | {most:.2} |", fills.len() / tokenizers.len());
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
