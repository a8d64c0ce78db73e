import EaselFFI
import Foundation

extension EaselCanvas {
  /// Shows the canvas in `engine`, in place of any other, for as long as the result is kept.
  @MainActor
  public func attach(_ engine: any WebEngine, isOnScreen: Bool = true) -> CanvasAttachment {
    attachment?.end()
    handle.setForeground(foreground: isOnScreen)
    let attachment = CanvasAttachment(canvas: self, engine: engine)
    self.attachment = attachment
    return attachment
  }
}

/// Ties a canvas to the engine that shows it, which it holds weakly.
@MainActor
public final class CanvasAttachment {
  /// False once detached, or replaced by another attachment.
  public private(set) var isAttached = true

  private let canvas: EaselCanvas
  private let handle: ViewAttachment
  private weak var engine: (any WebEngine)?
  private var page: PageLoad?
  private var openingLinks: Task<Void, Never>?

  fileprivate init(canvas: EaselCanvas, engine: any WebEngine) {
    self.canvas = canvas
    self.engine = engine
    handle = canvas.handle.attach(storage: .forEachSite)
    // This task needs no cancelling, because detaching ends the effects.
    Task { [weak self, handle] in
      while let effect = await handle.nextEffect() { self?.perform(effect) }
      // If the effects ended because the canvas shut down, the page has yet to be unloaded.
      self?.detach()
    }
    openingLinks = Task { [weak self, links = canvas.handle.events().links] in
      for await link in links { self?.engine?.open(link) }
    }
  }

  deinit {
    openingLinks?.cancel()
    handle.detach()
    if isAttached { canvas.handle.setForeground(foreground: false) }
  }

  /// Off screen, a canvas refuses commands. Once all of a host's are, it closes its ports.
  public func setOnScreen(_ isOnScreen: Bool) {
    if isAttached { canvas.handle.setForeground(foreground: isOnScreen) }
  }

  /// Unloads the page. The canvas remembers what it showed, for the next engine.
  public func detach() {
    setOnScreen(false)
    end()
  }

  fileprivate func end() {
    isAttached = false
    openingLinks?.cancel()
    handle.detach()
    engine?.unload()
    engine = nil
  }

  private func perform(_ effect: Effect) {
    guard let engine else { return }
    switch effect {
    case .show(let placement):
      engine.show(at: placement)
    case .hide:
      engine.hide()
    case .load(let id, let address, _, let startScript, let isPDF, let isNewSite, let site):
      page?.end()
      guard let url = URL(webAddress: address) else {
        return handle.handle(event: .failed(load: id, status: nil, reason: "the URL is malformed"))
      }
      let page = PageLoad(
        url: url, startScript: startScript, localSite: site, clearsStorage: isNewSite, isPDF: isPDF,
        id: id, handle: handle)
      self.page = page
      engine.load(page)
    case .runScript(let request, let script):
      engine.evaluate(script) { [handle] in handle.handle(event: ViewEvent(request, script: $0)) }
    case .capture(let request, let format, let maxWidth, let quality):
      engine.capture(format, maxWidth: Int(maxWidth), quality: quality) { [handle] in
        handle.handle(event: ViewEvent(request, capture: $0))
      }
    case .contentHeight(let height):
      engine.resize(toHeight: height)
    case .modalOpen:
      break  // Only Android needs this, for its back gesture.
    }
  }
}

extension ViewEvent {
  fileprivate init(_ request: UInt64, script result: Result<String?, any Error>) {
    switch result {
    case .success(let value):
      self = .scriptResult(request: request, value: value, error: nil)
    case .failure(let error):
      // WebKit's description says only that there was an exception.
      let message = (error as NSError).userInfo["WKJavaScriptExceptionMessage"] as? String
      self = .scriptResult(
        request: request, value: nil, error: message ?? error.localizedDescription)
    }
  }

  fileprivate init(_ request: UInt64, capture result: Result<Snapshot, any Error>) {
    switch result {
    case .success(let snapshot):
      self = .captured(request: request, image: snapshot.image, width: snapshot.width)
    case .failure(let error):
      self = .captureFailed(request: request, reason: error.localizedDescription)
    }
  }
}
