//! Benchmarks of aipm beside its peers, and of what the two servers share.

mod agent;
mod apps;
mod jobs;
mod peers;
mod races;
mod scale;
mod server;
mod soak;
mod store;
mod waits;

fn main() {
    benches::run(&[
        ("aipm-windows", races::list_windows),
        ("aipm-tree", races::tree),
        ("aipm-find", races::find),
        ("aipm-terminal", races::terminal),
        ("aipm-click", races::click),
        ("aipm-processes", races::processes),
        ("aipm-waits", waits::latency),
        ("aipm-idle", server::idle),
        ("aipm-start", server::start),
        ("aipm-tokens", server::tokens),
        ("aipm-scale", scale::all),
        ("aipm-store", store::after_heavy_use),
        ("aipm-jobs", jobs::all),
        ("mcp-stop", server::stop),
        ("soak", soak::both_servers),
    ]);
}
