import Easel
import SwiftUI

/// An OpenClaw node that does nothing but show the agent's canvas.
@main
struct SampleApp: App {
  private let canvas = Result { EaselCanvas(host: try EaselHost()) }

  var body: some Scene {
    WindowGroup {
      switch canvas {
      case .success(let canvas): NodeScreen(canvas: canvas)
      case .failure(let error): Text(error.localizedDescription).padding()
      }
    }
  }
}
