//! The `helm chant` plugin.

fn main() -> std::process::ExitCode {
    structured_yaml_diff::cli::chant::main()
}
