import Easel
import SwiftUI

/// Connects to a gateway and shows how far pairing has come.
struct PairingForm: View {
  let canvas: EaselCanvas

  @AppStorage("gateway") private var address = ""
  @AppStorage("allowsCleartext") private var allowsCleartext = false
  // Needed only until paired, so it is not saved. The device's own token is in the Keychain.
  @State private var token = ""
  @State private var attempt = 0
  @State private var status = "Not connected"

  var body: some View {
    Form {
      TextField("wss://gateway.example", text: $address)
        .textInputAutocapitalization(.never)
        .autocorrectionDisabled()
      SecureField("Gateway token", text: $token)
      Toggle("Allow unencrypted ws://", isOn: $allowsCleartext)
      Button("Connect") { attempt += 1 }
      Text(status)
    }
    .task(id: attempt) { await stayConnected() }
  }

  private func stayConnected() async {
    guard !address.isEmpty else { return }
    var config = NodeConfig(gateway: address, token: token.isEmpty ? nil : token)
    config.allowCleartext = allowsCleartext
    do {
      let node = try EaselNode(canvas: canvas, config: config)
      defer { node.shutdown() }
      for await state in node.states { status = describe(state) }
    } catch {
      status = error.localizedDescription
    }
  }

  private func describe(_ state: NodeState) -> String {
    switch state {
    case .connecting: "Connecting…"
    case .awaitingApproval(_, let instruction): instruction
    case .connected(let version): "Connected to OpenClaw \(version)"
    case .reconnecting(let reason, _): "Reconnecting: \(reason)"
    case .refused(_, let reason): "Refused: \(reason)"
    case .stopped: "Not connected"
    }
  }
}
