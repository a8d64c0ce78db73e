#if canImport(UIKit)
  import UIKit
  import WebKit

  /// Keeps one ``CanvasPage`` at a time in a ``CanvasUIView``.
  @MainActor
  final class WebKitEngine: WebEngine {
    private(set) var page: CanvasPage?
    private weak var container: CanvasUIView?
    private var placement: Placement?
    private var isVisible = false
    /// The store of the last load. All are in memory, so that no page sees the app's logged-in sites.
    private var storage: WKWebsiteDataStore?
    /// The stores of this device's own pages, which outlast any view.
    private static var localStores: [String: WKWebsiteDataStore] = [:]

    init(container: CanvasUIView) {
      self.container = container
    }

    func show(at placement: Placement?) {
      self.placement = placement
      isVisible = true
      layOut()
      page?.setVisible(true)
    }

    func hide() {
      isVisible = false
      page?.setVisible(false)
    }

    func load(_ load: PageLoad) {
      guard let container else { return }
      page?.close()
      let storage = store(for: load)
      let page = CanvasPage(load, storage: storage, isInline: container.canvas.isSizedToContent)
      self.storage = storage
      self.page = page
      container.addSubview(page.webView)
      layOut()
      page.setVisible(isVisible)
      page.webView.load(URLRequest(url: load.url))
    }

    private func store(for load: PageLoad) -> WKWebsiteDataStore {
      guard let site = load.localSite else {
        return (load.clearsStorage ? nil : storage) ?? .nonPersistent()
      }
      let kept = Self.localStores[site] ?? .nonPersistent()
      Self.localStores[site] = kept
      return kept
    }

    func unload() {
      page?.close()
      page = nil
      storage = nil
      isVisible = false
    }

    func evaluate(
      _ script: String, completion: @escaping @MainActor (Result<String?, any Error>) -> Void
    ) {
      guard let page else { return completion(.failure(Failure("no page is loaded"))) }
      page.webView.evaluateJavaScript(script) { value, error in
        completion(error.map { .failure($0) } ?? .success(value as? String))
      }
    }

    func capture(
      _ format: ImageFormat, maxWidth: Int, quality: Double,
      completion: @escaping @MainActor (Result<Snapshot, any Error>) -> Void
    ) {
      guard let webView = page?.webView, !webView.bounds.isEmpty else {
        return completion(.failure(Failure("the canvas view has no size")))
      }
      let screenWidth = webView.bounds.width * webView.traitCollection.displayScale
      // Scaled afterwards, because WebKit leaves `snapshotWidth` to its PDF viewer to interpret.
      let width = min(CGFloat(maxWidth), screenWidth)
      webView.takeSnapshot(with: nil) { image, error in
        guard let image else { return completion(.failure(error ?? Failure("no image"))) }
        Task.detached(priority: .userInitiated) {
          let snapshot = image.snapshot(as: format, maxWidth: width, quality: quality)
          await completion(snapshot.map { .success($0) } ?? .failure(Failure("encoding failed")))
        }
      }
    }

    func resize(toHeight height: Double) {
      container?.contentHeight = height
    }

    func open(_ link: URL) {
      if let openLink = container?.openLink {
        openLink(link)
      } else {
        container?.window?.windowScene?.open(link, options: nil, completionHandler: nil)
      }
    }

    /// With frames, not constraints: for full screen, WebKit moves its view to another window.
    func layOut() {
      guard let container, let webView = page?.webView, webView.superview === container else {
        return
      }
      webView.frame = placement?.frame(within: container.bounds.size) ?? container.bounds
    }
  }
#endif
