import EaselFFI
import Foundation

#if canImport(CoreGraphics)
  import CoreGraphics
#endif

/// The web view under a canvas. `CanvasUIView` has one; write your own for tests or for AppKit.
///
/// It starts hidden and empty, and carries out each call at once, in order.
@MainActor
public protocol WebEngine: AnyObject {
  /// Becomes visible, where `placement` says or else over the whole view.
  func show(at placement: Placement?)
  /// Becomes invisible and pauses media. The page stays loaded.
  func hide()
  /// Replaces the page with a new web view, which reports to `load` from then on.
  func load(_ load: PageLoad)
  /// Drops the page, because the canvas has shut down or moved to another view.
  func unload()
  /// Runs a script in the main frame, without awaiting a promise.
  func evaluate(
    _ script: String, completion: @escaping @MainActor (Result<String?, any Error>) -> Void)
  /// Encodes the viewport, scaled down to `maxWidth` pixels if it is wider.
  func capture(
    _ format: ImageFormat, maxWidth: Int, quality: Double,
    completion: @escaping @MainActor (Result<Snapshot, any Error>) -> Void)
  /// Takes the height of the page, in points. Only a canvas that is sized to its content asks.
  func resize(toHeight height: Double)
  /// Hands the app a link that the user tapped.
  func open(_ link: URL)
}

extension Placement {
  /// The frame that this placement asks for, shrunk and moved to lie within a view of `size`.
  public func frame(within size: CGSize) -> CGRect {
    let frame = placementFrame(placement: self, viewWidth: size.width, viewHeight: size.height)
    return CGRect(x: frame.x, y: frame.y, width: frame.width, height: frame.height)
  }
}
