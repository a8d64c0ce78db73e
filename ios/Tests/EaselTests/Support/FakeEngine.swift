import Easel
import Foundation
import Testing

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Stands where `WKWebView` would. It really fetches loopback pages, and plays the A2UI page on
/// its socket, but runs no script.
@MainActor
final class FakeEngine: WebEngine {
  private(set) var isVisible = false { didSet { noteChange() } }
  private(set) var placement: Placement?
  private(set) var loads: [PageLoad] = [] { didSet { noteChange() } }
  private(set) var html = "" { didSet { noteChange() } }
  private(set) var a2ui: A2UIClient? { didSet { noteChange() } }
  private(set) var scripts: [String] = [] { didSet { noteChange() } }
  private(set) var captures: [(format: ImageFormat, maxWidth: Int)] = []
  private(set) var height: Double? { didSet { noteChange() } }
  private(set) var links: [URL] = [] { didSet { noteChange() } }

  /// While false, a load waits for ``proceed()``.
  var loadsAtOnce = true
  var fetches = true
  /// The envelope's answer to every script, or nil for none.
  var scriptResult: Result<String?, any Error>? = .success(#"{"value":"2"}"#)
  var bytesPerPixelOfWidth = 1

  var page: PageLoad {
    get throws { try #require(loads.last) }
  }

  func show(at placement: Placement?) {
    isVisible = true
    self.placement = placement
  }

  func hide() {
    isVisible = false
  }

  func load(_ load: PageLoad) {
    a2ui = nil
    loads.append(load)
    if loadsAtOnce { proceed() }
  }

  func proceed() {
    guard let load = loads.last else { return }
    guard load.allowsNavigation(to: load.url, inMainFrame: true) else {
      return load.didFail(with: NSError(domain: "WebKitErrorDomain", code: 102))
    }
    Task {
      do {
        if fetches, load.url.host == "127.0.0.1" {
          let (response, body) = try await fetch(load.url)
          html = body
          load.didReceive(response)
        }
        load.didCommit(load.url)
        load.didFinish()
        if load.url.path.hasSuffix("/a2ui") { a2ui = try A2UIClient(page: load.url) }
      } catch {
        load.didFail(with: error)
      }
    }
  }

  func unload() {
    a2ui = nil
    isVisible = false
  }

  func evaluate(
    _ script: String, completion: @escaping @MainActor (Result<String?, any Error>) -> Void
  ) {
    scripts.append(script)
    if let scriptResult { completion(scriptResult) }
  }

  func capture(
    _ format: ImageFormat, maxWidth: Int, quality: Double,
    completion: @escaping @MainActor (Result<Snapshot, any Error>) -> Void
  ) {
    captures.append((format, maxWidth))
    let image = Data(repeating: 7, count: maxWidth * bytesPerPixelOfWidth)
    completion(.success(Snapshot(format: format, image: image, width: UInt32(maxWidth))))
  }

  func resize(toHeight height: Double) {
    self.height = height
  }

  func open(_ link: URL) {
    links.append(link)
  }

  /// Posts to the message handler, by default from the main frame of the loaded page.
  func post(_ body: Any, port: Int? = nil, isMainFrame: Bool = true) throws {
    let url = try page.url
    let sender = MessageSender(
      scheme: url.scheme ?? "", host: url.host ?? "", port: port ?? url.port ?? 0,
      isMainFrame: isMainFrame)
    try page.didReceiveMessage(body, from: sender)
  }

  func postAction(_ name: String, port: Int? = nil, isMainFrame: Bool = true) throws {
    try post(
      json(["userAction": ["id": name, "name": name]]), port: port, isMainFrame: isMainFrame)
  }

  /// Waits for the script that tells the page how an action fared.
  func status(of id: String) async throws -> String {
    let isStatus = { (script: String) in
      script.contains("a2ui-action-status") && script.contains(#""id":"\#(id)""#)
    }
    try await until { scripts.contains(where: isStatus) }
    return try #require(scripts.first(where: isStatus))
  }
}

func fetch(_ url: URL) async throws -> (response: HTTPURLResponse, body: String) {
  var request = URLRequest(url: url, cachePolicy: .reloadIgnoringLocalCacheData)
  request.setValue("close", forHTTPHeaderField: "Connection")
  return try await fetch(request)
}

func fetch(_ request: URLRequest) async throws -> (response: HTTPURLResponse, body: String) {
  let (data, response) = try await URLSession.shared.data(for: request)
  return (try #require(response as? HTTPURLResponse), String(decoding: data, as: UTF8.self))
}
