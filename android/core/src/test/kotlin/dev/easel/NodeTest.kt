package dev.easel

import dev.easel.ffi.GatewayException
import dev.easel.ffi.NodeConfig
import dev.easel.ffi.NodeState
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.withContext
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Assertions.assertNotNull
import org.junit.jupiter.api.Assertions.assertNull
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir
import java.io.File
import java.security.KeyStore
import java.util.UUID
import javax.crypto.spec.SecretKeySpec

class NodeTest {
    private fun secretsIn(folder: File, seed: Byte = 1) =
        EncryptedSecrets(folder) { SecretKeySpec(ByteArray(32) { seed }, "AES") }

    @Test
    fun `a secret is sealed, read back and removed`(@TempDir dir: File) {
        assertNull(secretsIn(dir).read("identity"))
        secretsIn(dir).write("identity", "private key")
        assertFalse("private key" in dir.listFiles()!!.single().readText())
        assertEquals("private key", secretsIn(dir).read("identity"))
        secretsIn(dir).remove("identity")
        assertNull(secretsIn(dir).read("identity"))
    }

    @Test
    fun `a secret that cannot be opened is an error, not an absent one`(@TempDir dir: File) {
        secretsIn(dir).write("identity", "private key")
        assertThrows<GatewayException.Store> { secretsIn(dir, seed = 2).read("identity") }
        val file = dir.listFiles()!!.single()
        file.copyTo(File(dir, "other.secret"))
        assertThrows<GatewayException.Store> { secretsIn(dir).read("other") }
        file.writeBytes(byteArrayOf(1, 2))
        assertThrows<GatewayException.Store> { secretsIn(dir).read("identity") }
    }

    @Test
    fun `a certificate is trusted only under its root`(@TempDir dir: File) {
        val file = File(dir, "keys.p12")
        val keytool = File(System.getProperty("java.home"), "bin/keytool").path
        val options = "-genkeypair -alias gateway -keyalg EC -dname CN=gateway.test -storepass secret".split(" ")
        assertEquals(0, ProcessBuilder(listOf(keytool, "-keystore", file.path) + options).start().waitFor())
        val roots = KeyStore.getInstance(file, "secret".toCharArray())
        val chain = listOf(roots.getCertificate("gateway").encoded)

        CertificateTrust(roots).verify(chain, "gateway.test")
        assertThrows<GatewayException.Untrusted> { CertificateTrust().verify(chain, "gateway.test") }
        assertThrows<GatewayException.Untrusted> { CertificateTrust(roots).verify(listOf(byteArrayOf(1)), "x") }
    }

    @Test
    fun `a node that cannot connect says so, keeps its identity and stops with its host`() = withHost {
        // This host's own port, which speaks no gateway protocol.
        val url = host.serve().url.substringBefore("/__openclaw__")
        val config = NodeConfig(url = url, displayName = "Test", platform = "android")
        val nodes = List(2) {
            OpenClawNode(canvas, config, secretsIn(dir)).apply { state.first { it is NodeState.Reconnecting } }
        }
        assertNotNull(nodes[0].deviceId)
        assertEquals(nodes[0].deviceId, nodes[1].deviceId)
        assertThrows<GatewayException.Offline> { nodes[0].sendEvent("ping") }
        assertThrows<GatewayException.Config> { OpenClawNode(canvas, config.copy(url = "ftp://x"), secretsIn(dir)) }
        host.close()
        assertEquals(NodeState.Stopped, nodes[1].state.value)
    }

    @Test
    @Tag("gateway")
    fun `the real gateway's commands reach the canvas and the app`() = withHost {
        fun setting(name: String) = System.getenv(name) ?: error("$name is not set: run `cargo xtask interop gateway`")
        val config = NodeConfig(
            url = setting("EASEL_GATEWAY_URL"),
            displayName = "Kotlin ${UUID.randomUUID()}",
            platform = "android",
            token = setting("EASEL_GATEWAY_TOKEN"),
            commands = listOf("device.info", "device.status"),
        )
        suspend fun probe(command: String, params: String = "{}") = withContext(Dispatchers.IO) {
            val order = """{"node":"${config.displayName}","command":"$command","params":$params}"""
            fetch(setting("EASEL_GATEWAY_PROBE"), post = order).body
        }
        fakeView()
        val node = OpenClawNode(canvas, config, secretsIn(dir)) { command, _ ->
            if (command == "device.info") """{"model":"JVM"}""" else throw GatewayException.Rejected("BUSY", "not now")
        }
        node.state.first { it is NodeState.Connected || it is NodeState.AwaitingApproval }

        assertEquals("""{"result":"2"}""", probe("canvas.eval", """{"javaScript":"1+1"}"""))
        assertEquals("""{"model":"JVM"}""", probe("device.info"))
        assertContains(probe("device.status"), "not now")
    }
}
