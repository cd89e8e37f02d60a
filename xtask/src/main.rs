fn main() -> std::process::ExitCode {
    slipway::commands::main()
}
