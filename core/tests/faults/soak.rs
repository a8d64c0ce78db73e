//! Pushes, taps and reconnects, over and over: every tap arrives once, and nothing piles up.
//!
//! It runs for a few seconds, or for `EASEL_SOAK_MINUTES` on about a tenth of a core.

use std::thread::sleep;
use std::time::{Duration, Instant};

use easel_core::gateway::Node;
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};

use crate::support::client::get;
use crate::support::client::until;
use crate::support::mock::{Gateway, Peer};
use crate::support::page::{Page, message, surface, title};
use crate::support::phone::{Phone, gateway_at, node_state};
use crate::support::process::{heap_bytes, in_own_process, open_descriptors};

/// Enough to fill what the host keeps a bounded number of, such as closed pages.
const WARM_UP_CYCLES: usize = 15;
const SHORT_CYCLES: usize = 15;
const HEAP_SLACK: usize = 8 * 1024;
/// The host remembers what each port number has shown, so that table grows until it has them all.
const BYTES_PER_PORT: usize = 40;

#[derive(Debug, Default)]
struct Counts {
    pushes: usize,
    taps: usize,
    page_reconnects: usize,
    suspensions: usize,
    gateway_reconnects: usize,
    page_loads: usize,
}

/// What goes wrong around one tap.
#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    None,
    PageDropsAfterSending,
    PageDropsBeforeItsStatus,
    Suspended,
    GatewayIsAway,
    GatewayDropsBeforeItsAnswer,
}

struct Soak {
    phone: Phone,
    node: Node,
    gateway: Gateway,
    page: Page,
    counts: Counts,
}

#[test]
fn every_tap_arrives_once_and_memory_and_descriptors_stay_flat() {
    in_own_process(|| {
        let minutes = std::env::var("EASEL_SOAK_MINUTES").ok();
        let length = minutes.map(|text| Duration::from_secs(60).mul_f64(text.parse().unwrap()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(run(length));
    });
}

async fn run(length: Option<Duration>) {
    let (phone, gateway) = (Phone::new(), Gateway::start().await);
    let (node, page) = (phone.start_node(gateway_at(gateway.url())), phone.show_form().await);
    let mut soak = Soak { phone, node, gateway, page, counts: Counts::default() };
    let mut peer = soak.admit().await;
    for _ in 0..WARM_UP_CYCLES {
        peer = soak.cycle(peer).await;
    }
    let start = Usage::report("start", &soak.counts);
    let began = Instant::now();
    for (stage, part) in [("middle", 0.5), ("end", 1.0)] {
        let mut cycles = 0;
        while length.map_or(cycles < SHORT_CYCLES, |all| began.elapsed() < all.mul_f64(part)) {
            let before = processor_time();
            peer = soak.cycle(peer).await;
            length.inspect(|_| sleep((processor_time() - before) * 9));
            cycles += 1;
        }
        let now = Usage::report(stage, &soak.counts);
        let ports = (soak.counts.page_loads).min(usize::from(u16::MAX));
        assert!(now.heap <= start.heap + HEAP_SLACK + ports * BYTES_PER_PORT);
        assert!(now.descriptors <= start.descriptors);
    }
    peer.assert_quiet().await;
    assert_eq!(*soak.phone.app.problems.lock().unwrap(), [""; 0]);
}

impl Soak {
    async fn cycle(&mut self, mut peer: Peer) -> Peer {
        use Trouble::*;
        for trouble in [
            PageDropsAfterSending,
            PageDropsBeforeItsStatus,
            Suspended,
            GatewayIsAway,
            GatewayDropsBeforeItsAnswer,
        ] {
            for trouble in [trouble, None] {
                self.push(&mut peer).await;
                peer = self.tap(peer, trouble).await;
            }
        }
        self.visit_other_pages(peer).await
    }

    /// Changes the form's heading, and shows and removes a surface whose id is never used again.
    async fn push(&mut self, peer: &mut Peer) {
        let name = format!("push{}end", self.counts.pushes);
        let card = surface(&name, json!([{"id": "root", "component": "Text", "text": name}]));
        let removal = message("deleteSurface", json!({"surfaceId": name})) + &title(&name);
        for jsonl in [card, removal] {
            self.counts.pushes += 1;
            let id = self.counts.pushes.to_string();
            peer.start(&id, "canvas.a2ui.pushJSONL", json!({"jsonl": jsonl})).await;
            self.page.paint_until(&name);
            assert_ok(peer.result().await);
        }
    }

    async fn tap(&mut self, mut peer: Peer, trouble: Trouble) -> Peer {
        let id = self.next_tap();
        if trouble == Trouble::Suspended {
            self.suspend().await;
        }
        if trouble == Trouble::GatewayIsAway {
            self.hang_up(peer).await;
            self.type_and_tap(&id);
            peer = self.admit().await;
        } else {
            self.type_and_tap(&id);
        }
        if trouble == Trouble::PageDropsAfterSending {
            self.reconnect_page();
        }
        // A tap that came twice would stand where the next request is expected.
        let request = peer.agent_request().await;
        assert_eq!(request["key"], id);
        assert!(request["message"].as_str().unwrap().contains(&format!("typed-for-{id}")));
        if trouble == Trouble::PageDropsBeforeItsStatus {
            self.reconnect_page();
        }
        if trouble == Trouble::GatewayDropsBeforeItsAnswer {
            self.hang_up(peer).await;
            assert!(self.page.status(&id).unwrap_err().contains("did not answer"));
            return self.admit().await;
        }
        peer.reply(json!({"ok": true})).await;
        self.page.status(&id).unwrap();
        peer
    }

    /// Taps in a new document, then in a gateway's page under a new token, and returns to the form.
    async fn visit_other_pages(&mut self, mut peer: Peer) -> Peer {
        let text = format!("after {} taps", self.counts.taps);
        assert!(get(&self.phone.show("report", &text).await).text().ends_with(&text));
        self.tap_natively(&mut peer).await;

        assert_ok(peer.invoke("canvas.present", json!({"url": "/remote.html"})).await);
        self.hang_up(peer).await;
        peer = self.admit().await;
        self.tap_natively(&mut peer).await;

        assert_ok(peer.invoke("canvas.navigate", json!({"url": "/"})).await);
        self.open_page();
        peer
    }

    async fn tap_natively(&mut self, peer: &mut Peer) {
        let id = self.next_tap();
        self.phone.view.tap(&id);
        assert_eq!(peer.agent_request().await["key"], id);
        peer.reply(json!({"ok": true})).await;
        self.phone.view.status(&id).unwrap();
    }

    fn next_tap(&mut self) -> String {
        // Keeps the taps under their rate limit, however fast this machine is.
        self.phone.clock.advance(Duration::from_millis(100));
        self.counts.taps += 1;
        format!("tap{}", self.counts.taps)
    }

    fn type_and_tap(&mut self, id: &str) {
        self.page.type_text(&format!("typed-for-{id}"));
        self.page.tap(id);
    }

    fn open_page(&mut self) {
        assert_eq!(get(&self.phone.view.url()).status, 200);
        self.page = Page::open(&self.phone.view.url());
        self.page.paint_until("Send");
        self.counts.page_loads = self.phone.view.loads();
    }

    fn reconnect_page(&mut self) {
        self.page.reconnect();
        self.counts.page_reconnects += 1;
    }

    async fn suspend(&mut self) {
        self.phone.canvas.set_foreground(false);
        self.phone.canvas.set_foreground(true);
        self.counts.suspensions += 1;
        // Another process may have taken the port in between.
        if self.phone.canvas.eval("location.href", None).await.unwrap() == self.page.url {
            self.reconnect_page();
        } else {
            self.open_page();
        }
    }

    async fn hang_up(&mut self, peer: Peer) {
        drop(peer);
        node_state(&self.node, "Reconnecting").await;
        self.counts.gateway_reconnects += 1;
    }

    async fn admit(&self) -> Peer {
        self.node.reconnect();
        let url = self.gateway.scoped_url(&format!("token{}", self.counts.gateway_reconnects));
        let peer = self.gateway.admit(json!({"canvasHostUrl": url})).await;
        node_state(&self.node, "Connected").await;
        peer
    }
}

#[track_caller]
fn assert_ok(result: Value) {
    assert_eq!(result["ok"], true, "{result}");
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap()
}

#[derive(PartialEq)]
struct Usage {
    heap: usize,
    descriptors: usize,
}

fn other_threads_are_waiting() -> bool {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten();
    let states =
        threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("stat")).ok());
    states.filter(|state| state.contains(") R ")).count() <= 1
}

impl Usage {
    /// Measures once the host has come to rest.
    fn report(stage: &str, counts: &Counts) -> Self {
        let measure = || {
            until(other_threads_are_waiting);
            Self { heap: heap_bytes(), descriptors: open_descriptors() }
        };
        let usage = loop {
            let usage = measure();
            if (0..3).all(|_| measure() == usage) {
                break usage;
            }
        };
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        println!(
            "{stage}: heap {} kB, resident {}, {} descriptors, {:.0?} of processor time, {counts:?}",
            usage.heap / 1024,
            resident.map_or("unknown", str::trim),
            usage.descriptors,
            processor_time(),
        );
        usage
    }
}
