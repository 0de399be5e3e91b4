//! Benchmarks of aipm beside its peers, and of what the two servers share.

mod apps;
mod baseline;
mod comparisons;
mod large_apps;
mod large_pages;
mod peers;
mod private_desktop;
mod scale;
mod server;
mod soak;
mod store;
mod terminals;
mod waits;

fn main() {
    if benches::has_baseline() {
        return benches::run(baseline::SECTIONS);
    }
    benches::run(&[
        ("aipm-windows", comparisons::list_windows),
        ("aipm-tree", comparisons::tree),
        ("aipm-find", comparisons::find),
        ("aipm-terminal", comparisons::terminal),
        ("aipm-click", comparisons::click),
        ("aipm-processes", comparisons::processes),
        ("aipm-waits", waits::latency),
        ("aipm-run", terminals::all),
        ("aipm-idle", server::idle),
        ("aipm-start", server::start),
        ("aipm-private-desktop", private_desktop::start),
        ("aipm-tokens", server::tokens),
        ("aipm-scale", scale::all),
        ("aipm-large-pages", large_pages::sizes),
        ("aipm-large-changes", large_pages::beside_peer),
        ("aipm-large-document", large_apps::long_document),
        ("aipm-large-windows", large_apps::many_windows),
        ("aipm-large-lists", large_apps::waiting_lists),
        ("aipm-flush", store::flushing),
        ("aipm-store", store::after_heavy_use),
        ("sway-turns", || benches::take_turns("Sway", &e2e::Desktop::sway())),
        ("mcp-stop", server::stop),
        ("soak", soak::both_servers),
    ]);
}
