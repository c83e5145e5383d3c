//! The program behind `KUBECTL_EXTERNAL_DIFF`.

fn main() -> std::process::ExitCode {
    structured_yaml_diff::cli::formatter::main()
}
