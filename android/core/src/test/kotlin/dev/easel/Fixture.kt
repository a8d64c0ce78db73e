package dev.easel

import dev.easel.ffi.EaselException
import dev.easel.ffi.WebStorage
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.cancelChildren
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertTrue
import java.io.File
import java.net.HttpURLConnection
import java.net.URI
import javax.crypto.spec.SecretKeySpec
import kotlin.io.path.createTempDirectory
import kotlin.time.Duration.Companion.minutes

const val CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"

fun surface(components: String, data: String = "{}") = """
    {"version":"v0.9","createSurface":{"surfaceId":"main","catalogId":"$CATALOG"}}
    {"version":"v0.9","updateDataModel":{"surfaceId":"main","path":"/","value":$data}}
    {"version":"v0.9","updateComponents":{"surfaceId":"main","components":[$components]}}
""".trimIndent()

fun text(words: String) = surface("""{"id":"root","component":"Text","text":"$words"}""")

val FORM = surface(
    listOf(
        """{"id":"root","component":"Column","children":["name","send"]}""",
        """{"id":"name","component":"TextField","label":"Name","value":{"path":"/name"}}""",
        """{"id":"label","component":"Text","text":"Send"}""",
        """{"id":"send","component":"Button","child":"label",""" +
            """"action":{"event":{"name":"send","context":{"name":{"path":"/name"}}}}}""",
    ).joinToString(","),
    data = """{"name":""}""",
)

/** A host on the real library, with one canvas, and whatever else the test opens. */
class Fixture(private val scope: CoroutineScope, val dir: File) : CoroutineScope by scope {
    val opened = mutableListOf<AutoCloseable>()
    val host = keep(EaselHost(File(dir, "state")))
    val canvas by lazy { host.canvas() }

    fun <T : AutoCloseable> keep(resource: T) = resource.also(opened::add)

    fun fakeView(of: EaselCanvas = canvas, storage: WebStorage = WebStorage.FOR_EACH_SITE) =
        keep(FakeView(of, storage)).also { it.startIn(scope) }

    fun chromiumView(of: EaselCanvas = canvas) = keep(ChromiumView(of, scope)).also { it.startIn(scope) }

    suspend fun document(html: String = "<p>Hello") = host.documents.createHtml(html).entryUrl
}

fun withHost(test: suspend Fixture.() -> Unit): Unit = runBlocking {
    val fixture = Fixture(this, createTempDirectory("easel").toFile())
    try {
        withTimeout(5.minutes) { fixture.test() }
    } finally {
        coroutineContext.cancelChildren()
        fixture.opened.asReversed().forEach { it.close() }
        fixture.dir.deleteRecursively()
    }
}

fun secretsIn(folder: File, seed: Byte = 1) = EncryptedSecrets(folder) { SecretKeySpec(ByteArray(32) { seed }, "AES") }

/** Unlike JUnit's, it takes a block that suspends. */
inline fun <reified T : Throwable> assertThrows(block: () -> Unit): T {
    val error = runCatching(block).exceptionOrNull()
    return error as? T ?: throw AssertionError("expected ${T::class.java.name}, got $error", error)
}

inline fun assertFails(code: String, command: () -> Unit) =
    assertThrows<EaselException.Command>(command).also { assertEquals(code, it.code, it.reason) }

fun assertContains(text: String, part: String) = assertTrue(part in text, "no \"$part\" in: $text")

class Reply(val status: Int, val body: String)

fun fetch(url: String, post: String? = null): Reply {
    val connection = URI(url).toURL().openConnection() as HttpURLConnection
    connection.setRequestProperty("Connection", "close")
    if (post != null) {
        connection.doOutput = true
        connection.outputStream.use { it.write(post.toByteArray()) }
    }
    val status = connection.responseCode
    val body = if (status < 400) connection.inputStream else connection.errorStream
    return Reply(status, body?.use { it.readBytes().decodeToString() }.orEmpty())
}
