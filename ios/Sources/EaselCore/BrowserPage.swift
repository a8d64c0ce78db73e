import EaselFFI
import Foundation

/// A page served with no canvas, for as long as this is kept.
public final class BrowserPage: Sendable {
  private let handle: ServedPage
  private let events = CanvasEvents()

  init(host: HostHandle, path: String, options: ServeOptions?) throws {
    handle = try translatingErrors { [events] in
      try host.serve(path: path, listener: events, options: options)
    }
  }

  deinit { shutdown() }

  /// The page's address. Whoever has it can see the page and act on it.
  ///
  /// It changes if another app takes the port while the host is suspended.
  public var url: URL {
    get throws {
      guard let url = URL(webAddress: handle.url()) else {
        throw EaselError(code: "INVALID_REQUEST", message: "the path does not make a URL")
      }
      return url
    }
  }

  /// What the user does from now on. Each access gives a new stream that gets every action.
  public var actions: AsyncStream<UserAction> { events.actions.stream() }

  /// The links that the user taps on the A2UI page, which never opens one itself.
  public var links: AsyncStream<URL> { events.links.stream() }

  /// Closes the page's port and ends its streams.
  public func shutdown() {
    handle.shutdown()
    events.finish()
  }
}
