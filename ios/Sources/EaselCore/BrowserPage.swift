import EaselFFI
import Foundation

/// A page served with no canvas, for as long as this is kept.
public final class BrowserPage: Sendable {
  private let handle: ServedPage

  init(handle: ServedPage) {
    self.handle = handle
  }

  /// The page's address. Whoever has it can see the page and act on it.
  ///
  /// It changes if another app takes the port while the host is suspended.
  public var url: URL {
    get throws {
      guard let url = URL(webAddress: handle.url()) else {
        throw translated(EaselFFI.EaselError.Invalid(reason: "the path does not make a URL"))
      }
      return url
    }
  }

  /// What the user did, as in ``EaselCanvas/actions``.
  public var actions: AsyncStream<UserAction> { handle.events().actions }

  /// The links that the user taps on the A2UI page, which never opens one itself.
  public var links: AsyncStream<URL> { handle.events().links }

  /// Failures that no call was waiting for, such as a port that was lost in the background.
  public var problems: AsyncStream<String> { handle.events().problems }

  /// Closes the page's port and ends its streams.
  public func shutdown() {
    handle.shutdown()
  }
}
