use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tokio_tungstenite::tungstenite::{self, WebSocket};
use url::{Position, Url};

use super::*;
use crate::clock::FakeClock;
use crate::document::NewDocument;
use crate::server::{Host, HostConfig};
use crate::{Action, lock};

pub const GATEWAY: &str = "https://gw.test/__openclaw__/cap/AAAAAAAAAAAAAAAAAAAAAAAA";
pub const PAGE: &str = "/__openclaw__/canvas/page.html";
/// For a command that is meant to miss its deadline.
pub const BRIEFLY: Option<Duration> = Some(Duration::from_millis(50));

pub fn text_surface(text: &str) -> String {
    let text = json!({"id": "root", "component": {"Text": {"text": {"literalString": text}}}});
    let update = json!({"surfaceUpdate": {"surfaceId": "main", "components": [text]}});
    format!("{update}\n{}", json!({"beginRendering": {"surfaceId": "main", "root": "root"}}))
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::yield_now();
    }
}

/// The whole response to a GET, or `None` if the port is closed.
pub fn fetch(url: &str) -> Option<String> {
    let url = Url::parse(url).unwrap();
    let mut stream = TcpStream::connect(url.authority()).ok()?;
    let path = &url[Position::BeforePath..Position::AfterQuery];
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", url.authority())
        .ok()?;
    let mut response = Vec::new();
    stream.read_to_end(&mut response).ok()?;
    Some(String::from_utf8_lossy(&response).into_owned())
}

pub fn is_served(url: &str) -> bool {
    fetch(url).is_some_and(|response| response.starts_with("HTTP/1.1 200"))
}

pub fn origin_of(url: &str) -> String {
    Url::parse(url).unwrap().origin().ascii_serialization()
}

#[derive(Default)]
pub struct App {
    pub actions: Mutex<Vec<Action>>,
    pub opened: Mutex<Vec<String>>,
    pub states: Mutex<Vec<CanvasState>>,
    pub problems: Mutex<Vec<String>>,
}

impl App {
    pub fn hears_problem(&self, text: &str) {
        eventually(text, || lock(&self.problems).iter().any(|p| p.contains(text)).then_some(()));
    }

    /// The names of all actions, once one called `last` has come.
    pub fn actions_until(&self, last: &str) -> Vec<String> {
        eventually(last, || {
            let names: Vec<_> = lock(&self.actions).iter().map(|a| a.name.clone()).collect();
            names.iter().any(|name| name == last).then_some(names)
        })
    }
}

impl CanvasListener for App {
    fn on_action(&self, action: &Action) -> Result<(), String> {
        lock(&self.actions).push(action.clone());
        match action.name.as_str() {
            "fail" => Err("send failed".to_owned()),
            "panic" => panic!("the app has a bug"),
            _ => Ok(()),
        }
    }

    fn on_open_url(&self, url: &str) {
        lock(&self.opened).push(url.to_owned());
    }

    fn on_state(&self, state: CanvasState) {
        lock(&self.states).push(state);
    }

    fn on_problem(&self, reason: &str) {
        lock(&self.problems).push(reason.to_owned());
    }
}

/// A web view that answers at once, unless it is told to hold back.
#[derive(Default)]
pub struct FakeView {
    attachment: OnceLock<Attachment>,
    /// Answers to effects that came before `Canvas::attach` had returned the attachment.
    early_events: Mutex<Vec<ViewEvent>>,
    pub effects: Mutex<Vec<Effect>>,
    pub holds_loads: AtomicBool,
    pub holds_scripts: AtomicBool,
    storage: WebStorage,
}

impl WebView for FakeView {
    fn perform(&self, effect: Effect) {
        lock(&self.effects).push(effect.clone());
        match effect {
            Effect::Load { load, url, .. } if !self.holds_loads.load(Ordering::SeqCst) => {
                self.complete(load, &url);
            }
            Effect::RunScript { request, .. } if !self.holds_scripts.load(Ordering::SeqCst) => {
                let value = Some(r#"{"value":"2"}"#.to_owned());
                self.send(ViewEvent::ScriptResult { request, value, error: None });
            }
            Effect::Capture { request, max_width, quality, .. } => {
                let width = max_width.min(1200);
                let image = vec![7; (f64::from(width * width) * quality) as usize];
                self.send(ViewEvent::Captured { request, image, width });
            }
            _ => {}
        }
    }

    fn storage(&self) -> WebStorage {
        self.storage
    }
}

impl FakeView {
    pub fn attach(canvas: &Canvas) -> Arc<Self> {
        Self::attach_with(canvas, WebStorage::ForEachSite)
    }

    pub fn attach_with(canvas: &Canvas, storage: WebStorage) -> Arc<Self> {
        let view = Arc::new(Self { storage, ..Self::default() });
        _ = view.attachment.set(canvas.attach(view.clone()));
        let early_events = std::mem::take(&mut *lock(&view.early_events));
        early_events.into_iter().for_each(|event| view.send(event));
        view
    }

    pub fn attachment(&self) -> &Attachment {
        self.attachment.wait()
    }

    pub fn send(&self, event: ViewEvent) {
        let mut early_events = lock(&self.early_events);
        let Some(attachment) = self.attachment.get().filter(|_| early_events.is_empty()) else {
            return early_events.push(event);
        };
        drop(early_events);
        attachment.handle(event);
    }

    pub fn hold_loads(&self, hold: bool) {
        self.holds_loads.store(hold, Ordering::SeqCst);
    }

    pub fn hold_scripts(&self) {
        self.holds_scripts.store(true, Ordering::SeqCst);
    }

    pub fn complete(&self, load: u64, url: &str) {
        self.send(ViewEvent::Started { load, url: url.to_owned() });
        self.send(ViewEvent::Finished { load });
    }

    pub fn post(&self, origin: &str, main_frame: bool, action: Value) {
        let body = json!({"userAction": action}).to_string();
        self.send(ViewEvent::Message { body, origin: origin.to_owned(), main_frame });
    }

    pub fn collect<T>(&self, pick: impl Fn(&Effect) -> Option<T>) -> Vec<T> {
        lock(&self.effects).iter().filter_map(pick).collect()
    }

    pub fn loads(&self) -> Vec<(u64, String)> {
        self.collect(|effect| match effect {
            Effect::Load { load, url, .. } => Some((*load, url.clone())),
            _ => None,
        })
    }

    pub fn last_url(&self) -> String {
        self.loads().pop().unwrap().1
    }

    /// Waits for the load with this index.
    pub fn load(&self, index: usize) -> (u64, String) {
        eventually("a load", || self.loads().get(index).cloned())
    }

    pub fn scripts_with(&self, text: &str) -> Vec<String> {
        self.collect(|effect| match effect {
            Effect::RunScript { script, .. } if script.contains(text) => Some(script.clone()),
            _ => None,
        })
    }

    pub fn runs_script_with(&self, text: &str) -> String {
        eventually(text, || self.scripts_with(text).pop())
    }

    pub fn performs(&self, effect: &Effect) {
        eventually("an effect", || lock(&self.effects).contains(effect).then_some(()));
    }
}

/// The A2UI page's end of its socket.
pub struct Painter {
    socket: WebSocket<TcpStream>,
    seq: u64,
}

impl Painter {
    pub fn connect(page_url: &str) -> Self {
        static PAGES: AtomicU64 = AtomicU64::new(1);
        let page = PAGES.fetch_add(1, Ordering::SeqCst);
        let base = Url::parse(&page_url.replacen("http", "ws", 1)).unwrap();
        let url = base.join(&format!("../ws?page={page}")).unwrap();
        let stream = TcpStream::connect(url.authority()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self { socket: tungstenite::client(url.as_str(), stream).unwrap().0, seq: 0 }
    }

    /// Paints frames until one holds `text`, and returns that one.
    pub fn paint_until(&mut self, text: &str) -> Value {
        loop {
            let message = self.socket.read().unwrap().into_text().unwrap();
            let frame: Value = serde_json::from_str(&message).unwrap();
            for step in ["applied", "painted"] {
                self.send(json!({"t": step, "frame": frame["frame"]}));
            }
            if message.contains(text) {
                return frame;
            }
        }
    }

    /// Sends `message` about the first node of this type in `frame`.
    pub fn act(&mut self, frame: &Value, node_type: &str, mut message: Value) {
        let node = frame["nodes"].as_array().unwrap().iter().find(|node| node["t"] == node_type);
        self.seq += 1;
        message["k"] = node.unwrap()["k"].clone();
        message["seq"] = self.seq.into();
        self.send(message);
    }

    fn send(&mut self, message: Value) {
        self.socket.send(message.to_string().into()).unwrap();
    }
}

pub struct Rig {
    pub canvas: Canvas,
    pub view: Arc<FakeView>,
    pub app: Arc<App>,
    pub clock: Arc<FakeClock>,
    pub host: Host,
    pub dir: tempfile::TempDir,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(CanvasConfig::default())
    }

    pub fn with(config: CanvasConfig) -> Self {
        Self::with_host(config, |_| {})
    }

    pub fn with_host(config: CanvasConfig, adjust: impl FnOnce(&mut HostConfig)) -> Self {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("canvas")).unwrap();
        for name in ["page.html", "other.html"] {
            std::fs::write(dir.path().join("canvas").join(name), "<p>local</p>").unwrap();
        }
        let clock = FakeClock::new();
        let mut host = HostConfig {
            state_dir: Some(dir.path().to_owned()),
            live_reload: false,
            clock: clock.clone(),
            ..HostConfig::default()
        };
        host.store.source_roots.push(dir.path().to_owned());
        adjust(&mut host);
        let host = Host::start(host).unwrap();
        let app = Arc::new(App::default());
        let canvas = Canvas::new(&host, config, app.clone());
        Self { view: FakeView::attach(&canvas), canvas, app, clock, host, dir }
    }

    pub fn wait<T>(&self, command: Pending<T>) -> Result<T, CanvasError> {
        self.host.runtime().block_on(command)
    }

    /// Lets the deadline of a command pass that was given [`BRIEFLY`], and returns its error.
    pub fn time_out<T: std::fmt::Debug>(&self, command: Pending<T>) -> String {
        self.clock.advance(BRIEFLY.unwrap());
        self.wait(command).unwrap_err().to_string()
    }

    /// The payload, or the error's message.
    pub fn invoke(&self, command: &str, params: Value) -> Result<Value, String> {
        let pending = self.canvas.invoke(command, Some(&params.to_string()), None);
        let payload = self.wait(pending).map_err(|error| error.to_string())?;
        Ok(serde_json::from_str(&payload).unwrap())
    }

    /// Navigates, and returns the URL that the view was given.
    pub fn open(&self, url: &str) -> String {
        self.wait(self.canvas.navigate(url, None)).unwrap();
        self.view.last_url()
    }

    /// Pushes to a canvas that does not show A2UI yet, and paints until `text` is on screen.
    pub fn show(&self, a2ui: &str, text: &str) -> (Painter, Value) {
        let loads = self.view.loads().len();
        let push = self.canvas.push(a2ui, None);
        let mut painter = Painter::connect(&self.view.load(loads).1);
        let frame = painter.paint_until(text);
        self.wait(push).unwrap();
        (painter, frame)
    }

    /// Creates a document, and returns its entry URL.
    pub fn document(&self, input: Value) -> String {
        let input = NewDocument::from_json(&input.to_string()).unwrap();
        self.host.documents().unwrap().create(input).unwrap().entry_url
    }

    pub fn outline(&self) -> String {
        self.host.surfaces().read(|engine| engine.outline(None)).unwrap()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.canvas.shutdown();
        self.host.shutdown();
    }
}

/// A gateway that mints a new token each time that it is asked.
#[derive(Default)]
pub struct FakeAgent {
    pub delivered: Mutex<Vec<String>>,
    tokens: AtomicU64,
}

impl Agent for FakeAgent {
    fn deliver(&self, action: Action) -> BoxFuture<'static, Result<(), String>> {
        lock(&self.delivered).push(action.name);
        Box::pin(async { Err("gateway not connected".to_owned()) })
    }

    fn canvas_url(&self, _refused: Option<Url>) -> BoxFuture<'static, Result<String, String>> {
        let token = self.tokens.fetch_add(1, Ordering::SeqCst);
        Box::pin(async move { Ok(format!("https://gw.test/__openclaw__/cap/token{token}")) })
    }

    fn pins(&self, certificate: &[u8]) -> bool {
        certificate == b"pinned"
    }
}
