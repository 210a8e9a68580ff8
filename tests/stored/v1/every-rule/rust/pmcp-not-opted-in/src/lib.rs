pub fn server() -> pmcp::Result<pmcp::Server> {
    pmcp::Server::builder().name("ledger").build()
}
