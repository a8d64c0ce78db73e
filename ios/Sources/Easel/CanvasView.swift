#if canImport(UIKit)
  import SwiftUI
  import UIKit

  /// Shows a canvas in SwiftUI. Links that the user taps go to the `openURL` environment action.
  public struct CanvasView: View {
    private let canvas: EaselCanvas
    private let estimatedHeight: CGFloat?

    /// A canvas that is sized to its content has `estimatedHeight` until its page gives one.
    public init(_ canvas: EaselCanvas, estimatedHeight: CGFloat? = nil) {
      self.canvas = canvas
      self.estimatedHeight = estimatedHeight
    }

    /// The web view.
    public var body: some View {
      Representable(canvas: canvas, estimatedHeight: estimatedHeight).id(ObjectIdentifier(canvas))
    }
  }

  private struct Representable: UIViewRepresentable {
    let canvas: EaselCanvas
    let estimatedHeight: CGFloat?

    func makeUIView(context: Context) -> CanvasUIView {
      CanvasUIView(canvas, estimatedHeight: estimatedHeight)
    }

    func updateUIView(_ view: CanvasUIView, context: Context) {
      let openURL = context.environment.openURL
      view.openLink = { openURL($0) }
    }

    func sizeThatFits(_ proposal: ProposedViewSize, uiView: CanvasUIView, context: Context)
      -> CGSize?
    {
      guard canvas.isSizedToContent, let width = proposal.width else { return nil }
      return CGSize(width: width, height: uiView.intrinsicContentSize.height)
    }

    static func dismantleUIView(_ view: CanvasUIView, coordinator: ()) {
      view.detach()
    }
  }
#endif
