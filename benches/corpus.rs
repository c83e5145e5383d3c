//! Time, memory and output size beside `diff -u -N -r`: `cargo bench --bench corpus -- FOLDER`.

mod support;

use std::process::Command;

use support::{Measure, cases, formatter, median, name, on_case, printed, race};

const RUNS: usize = 101;

fn main() {
    let cases = cases();
    // Memory goes first: a child's peak is never below that of the process that started it.
    let timings: Vec<[Measure; 2]> = cases
        .iter()
        .map(|case| race([diff(), formatter()].map(|it| on_case(it, case)), RUNS, 1))
        .collect();

    println!(
        "| Case | `diff` ms | Our ms | Time | Peak MB | `diff` bytes | Size |\n|---|---|---|---|---|---|---|"
    );
    let (mut times, mut sizes, mut totals) = (Vec::new(), Vec::new(), [0, 0]);
    for (case, [theirs, ours]) in cases.iter().zip(timings) {
        let bytes = [diff(), formatter()].map(|it| printed(&mut on_case(it, case)).len());
        let (time, size) =
            (ours.milliseconds / theirs.milliseconds, bytes[1] as f64 / bytes[0] as f64);
        println!(
            "| {} | {:.1} | {:.1} | {time:.2} | {:.0} | {} | {size:.2} |",
            name(case),
            theirs.milliseconds,
            ours.milliseconds,
            ours.peak_megabytes,
            bytes[0]
        );
        times.push(time);
        sizes.push(size);
        totals = [totals[0] + bytes[0], totals[1] + bytes[1]];
    }
    let mean = (times.iter().map(|time| time.ln()).sum::<f64>() / times.len() as f64).exp();
    let total = totals[1] as f64 / totals[0] as f64;
    println!(
        "\nTime: {mean:.2} as a geometric mean. Size: {:.2} as a median, {total:.2} in total.",
        median(sizes)
    );

    println!("\n| Plain files | `diff` ms | Our ms | With `--parse-all` |\n|---|---|---|---|");
    for case in cases.iter().filter(|case| case.join("old.yaml").exists()) {
        let mut commands = [diff(), formatter(), formatter()];
        commands
            .iter_mut()
            .for_each(|it| _ = it.args([case.join("old.yaml"), case.join("new.yaml")]));
        commands[2].arg("--parse-all");
        println!(
            "| {} | {} |",
            name(case),
            race(commands, RUNS, 1).map(|it| format!("{:.1}", it.milliseconds)).join(" | ")
        );
    }
    scale();
}

/// Inputs that are hard by their size, and the same at ten times that.
fn scale() {
    let folder = tempfile::tempdir().unwrap();
    println!("\n| Input | Seconds | Peak MB |\n|---|---|---|");
    type Writer = fn(usize, usize) -> String;
    let inputs: [(&str, usize, Writer); 2] = [
        ("changed Deployments", 50_000, deployments),
        ("shuffled items without keys", 20_000, items),
    ];
    for (what, usual, text) in inputs {
        for count in [usual, 10 * usual] {
            let files = [1, 2].map(|side| folder.path().join(format!("{side}.yaml")));
            (0..2).for_each(|side| std::fs::write(&files[side], text(count, side)).unwrap());
            let mut command = formatter();
            command.args(files);
            let [ours] = race([command], if count == usual { 5 } else { 1 }, 1);
            println!(
                "| {count} {what} | {:.2} | {:.0} |",
                ours.milliseconds / 1e3,
                ours.peak_megabytes
            );
        }
    }
}

fn deployments(count: usize, side: usize) -> String {
    let deployment = |n| {
        format!(
            "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web-{n}\n  labels:\n    chart: v{side}\n\
             spec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: web:{side}.{n}\n"
        )
    };
    (0..count).map(deployment).collect()
}

fn items(count: usize, side: usize) -> String {
    let mut items: Vec<String> =
        (0..count).map(|n| format!("- a: x{n}\n  b: {}\n", n % 7)).collect();
    fastrand::Rng::with_seed(side as u64).shuffle(&mut items);
    items.concat()
}

fn diff() -> Command {
    let mut diff = Command::new("diff");
    diff.args(["-u", "-N", "-r"]);
    diff
}
