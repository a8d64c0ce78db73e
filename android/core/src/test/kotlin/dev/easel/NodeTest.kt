package dev.easel

import dev.easel.ffi.GatewayException
import dev.easel.ffi.NodeConfig
import dev.easel.ffi.NodeState
import dev.easel.ffi.PlatformTrust
import dev.easel.ffi.SecretStore
import kotlinx.coroutines.CompletableDeferred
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
import java.net.InetAddress
import java.security.KeyStore
import java.util.UUID
import java.util.concurrent.CountDownLatch
import javax.net.ssl.KeyManagerFactory
import javax.net.ssl.SSLContext

class NodeTest {
    /** A self-signed certificate for 127.0.0.1 and its key, under the alias "gateway". */
    private fun keysIn(dir: File): KeyStore {
        val file = File(dir, "keys.p12")
        val keytool = File(System.getProperty("java.home"), "bin/keytool").path
        val options = "-genkeypair -alias gateway -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass secret"
        val command = listOf(keytool, "-keystore", file.path) + options.split(" ")
        assertEquals(0, ProcessBuilder(command).start().waitFor())
        return KeyStore.getInstance(file, "secret".toCharArray())
    }

    /** For this host's own port, which speaks no gateway protocol. */
    private fun Fixture.noGateway() = NodeConfig(host.serve().url.substringBefore("/__openclaw__"), "Test", "android")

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
        val roots = keysIn(dir)
        val chain = listOf(roots.getCertificate("gateway").encoded)

        CertificateTrust(roots).verify(chain, "gateway.test")
        assertThrows<GatewayException.Untrusted> { CertificateTrust().verify(chain, "gateway.test") }
        assertThrows<GatewayException.Untrusted> { CertificateTrust(roots).verify(listOf(byteArrayOf(1)), "x") }
    }

    @Test
    fun `a node that cannot connect says so, keeps its identity and stops with its host`() = withHost {
        val config = noGateway()
        val nodes = List(2) {
            OpenClawNode(canvas, config, secretsIn(dir)).apply { state.first { it is NodeState.Reconnecting } }
        }
        assertNotNull(nodes[0].deviceId)
        assertEquals(nodes[0].deviceId, nodes[1].deviceId)
        val refusal = assertThrows<GatewayException> { OpenClawNode(canvas, config.copy(url = "x"), secretsIn(dir)) }
        assertEquals("INVALID_REQUEST", refusal.code)
        host.close()
        assertEquals(NodeState.Stopped, nodes[1].state.value)
    }

    @Test
    fun `a refusal of a certificate holds, even if its text cannot be encoded`() = withHost {
        val keys = KeyManagerFactory.getInstance("PKIX").apply { init(keysIn(dir), "secret".toCharArray()) }
        val tls = SSLContext.getInstance("TLS").apply { init(keys.keyManagers, null, null) }
        val server = keep(tls.serverSocketFactory.createServerSocket(0, 1, InetAddress.getByName("127.0.0.1")))
        val trust = object : PlatformTrust {
            override fun verify(chain: List<ByteArray>, host: String) = throw GatewayException.Untrusted("CN=\uD83D")
        }
        val config = NodeConfig("wss://127.0.0.1:${server.localPort}", "Test", "android")
        val node = OpenClawNode(canvas, config, secretsIn(dir), trust)

        val firstByte = withContext(Dispatchers.IO) { server.accept().use { runCatching { it.inputStream.read() } } }
        assertEquals(-1, firstByte.getOrDefault(-1))
        assertEquals("UNTRUSTED_CERTIFICATE", (node.state.first { it is NodeState.Refused } as NodeState.Refused).code)
        assertEquals("UNAVAILABLE", assertThrows<GatewayException.Offline> { node.sendEvent("ping") }.code)
    }

    @Test
    fun `a store that throws gives the node no identity, and its cause is in the state`() = withHost {
        val store = object : SecretStore by secretsIn(dir) {
            override fun write(key: String, value: String) = throw AssertionError("no room \uD83D")
        }
        val node = OpenClawNode(canvas, noGateway(), store)
        node.state.first { "no room" in "$it" }
        assertNull(node.deviceId)
    }

    @Test
    fun `a store that blocks holds up no command, and can close the host`() = withHost {
        val (asked, closed) = CompletableDeferred<Unit>() to CompletableDeferred<Unit>()
        val release = CountDownLatch(1)
        val store = object : SecretStore by secretsIn(dir) {
            override fun read(key: String): String? {
                asked.complete(Unit)
                release.await()
                host.close()
                closed.complete(Unit)
                return null
            }
        }
        val node = OpenClawNode(canvas, noGateway(), store)
        asked.await()
        fakeView()
        canvas.present(document())
        assertEquals("2", canvas.eval("1+1"))
        release.countDown()
        closed.await()
        assertEquals(NodeState.Stopped, node.state.value)
    }

    @Test
    fun `a thread that calls back in stays attached, as Android requires`() = withHost {
        val (lastRead, readBeforeWrite) = ThreadLocal<String>() to CompletableDeferred<String?>()
        // One Rust thread reads the identity, finds none, and writes a new one. Detaching would lose its locals.
        val store = object : SecretStore by secretsIn(dir) {
            override fun read(key: String): String? {
                lastRead.set(key)
                canvas.setEnabled(true)
                return null
            }

            override fun write(key: String, value: String) {
                readBeforeWrite.complete(lastRead.get())
            }
        }
        OpenClawNode(canvas, noGateway(), store)
        assertNotNull(readBeforeWrite.await())
    }

    @Test
    fun `a config prints no credential`() {
        val config = NodeConfig("wss://gateway.test/?key=s3cret", "Pixel", "android", token = "s3cret")
        assertEquals("NodeConfig(Pixel, android)", "${config.copy(password = "s3cret", bootstrapToken = "s3cret")}")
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
        val node = OpenClawNode(canvas, config, secretsIn(dir)) { command, params ->
            when {
                command == "device.status" -> throw GatewayException.Rejected("BUSY", "not now")
                "bug" in params.orEmpty() -> TODO("private")
                else -> "{\"model\":\"JVM\uD83D\"}"
            }
        }
        node.state.first { it is NodeState.Connected || it is NodeState.AwaitingApproval }

        assertEquals("""{"result":"2"}""", probe("canvas.eval", """{"javaScript":"1+1"}"""))
        assertContains(probe("device.info", """{"bug":1}"""), "the app's callback failed")
        assertEquals("""{"model":"JVM?"}""", probe("device.info"))
        assertContains(probe("device.status"), "not now")
    }
}
