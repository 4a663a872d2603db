use std::process::ExitCode;

fn main() -> ExitCode {
    rgg::cli::main()
}
