fn main() -> std::process::ExitCode {
    reclens::cli::main()
}
