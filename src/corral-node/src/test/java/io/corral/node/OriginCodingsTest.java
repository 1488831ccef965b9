package io.corral.node;

import static io.corral.testing.RawServer.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Client;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How an origin's body becomes the bytes of a value. */
class OriginCodingsTest {
  private static final String GZIP = "Content-Encoding: gzip";

  @AutoClose private static final RawOriginNode SHOP = new RawOriginNode();

  @Test
  void codingsAreUndoneInEverySpelling() throws IOException {
    assertPage(ok(gzip("page"), GZIP));
    assertPage(ok(gzip("page"), "content-encoding: X-GZip"));
    assertPage(ok(gzip("pa") + gzip("") + gzip("ge"), GZIP));
    assertPage(ok(deflate("page", false), "Content-Encoding: deflate"));
    assertPage(ok(deflate("page", true), "Content-Encoding: Deflate"));
    assertPage(ok("page", "Content-Encoding: identity", "Content-Encoding:"));
    assertPage(ok(gzip(deflate("page", false)), "Content-Encoding: deflate,, identity , gzip"));
    assertPage(ok(gzip(deflate("page", false)), "Content-Encoding: deflate", GZIP));
    assertPage("HTTP/1.1 200 OK\r\n" + GZIP + "\r\n\r\n" + gzip("page"));
  }

  @Test
  void transferCodingsAreUndoneFirst() throws IOException {
    String body = gzip(deflate("page", false));
    String head = "HTTP/1.1 200 OK\r\nContent-Encoding: deflate\r\nTransfer-Encoding: gzip";

    assertPage(head + "\r\n\r\n" + body);
    assertPage(head + ", chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n".formatted(body.length(), body));
  }

  @Test
  void compressedBodyWithNoLengthThatIsCutAnywhereFails() throws IOException {
    String body = gzip("page");
    for (int i = 0; i < body.length(); i++) {
      assertThat(failureOf("HTTP/1.1 200 OK\r\n" + GZIP + "\r\n\r\n" + body.substring(0, i)))
          .endsWith("gzip body is cut short");
    }
  }

  @Test
  void bodyThatCannotBeUndoneFails() throws IOException {
    StringBuilder altered = new StringBuilder(gzip("page"));
    altered.setCharAt(altered.length() - 8, '?');

    assertThat(failureOf(ok(altered.toString(), GZIP))).contains("checksum");
    assertThat(failureOf(ok("page", GZIP))).contains("corrupt");
    assertThat(failureOf(ok(gzip("page") + "more", GZIP))).contains("corrupt");
    assertThat(failureOf(ok(gzip("page"), GZIP, "Content-Encoding: br"))).contains("\"br\"");
    assertThat(failureOf(ok("page", "Content-Encoding: chunked"))).contains("Content-Encoding");
    assertThat(failureOf(ok("page", GZIP + ",gzip".repeat(9)))).contains("10 times");
  }

  @Test
  void limitCountsTheBytesThatABodyGrowsTo() throws IOException {
    String megabyte = gzip("a".repeat(1 << 20));

    assertThat(SHOP.read(SHOP.key(ok(megabyte, GZIP))).body()).hasSize(1 << 20);
    assertThat(failureOf(ok(megabyte.repeat(65), GZIP))).contains("more than 64MB");
  }

  @Test
  void codingOfABodyThatIsEmptyOrOfNoUseIsIgnored() {
    assertThat(SHOP.read(SHOP.key(ok("", GZIP))).status()).isEqualTo(200);
    SHOP.read(SHOP.key(ok("?", GZIP).replace("200 OK", "404 No"))).problem(404, "ABSENT");
  }

  @Test
  void loadAsksOnlyForCodingsThatItCanUndo() {
    SHOP.read("asking");

    assertThat(SHOP.requests("asking").get(0).header("Accept-Encoding")).isEqualTo("gzip, deflate");
  }

  @Test
  void bytesAndTypeAreKeptAsTheyWereSent() throws IOException {
    String xml = "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><a>caf\u00e9</a>";
    String key = SHOP.key(ok(gzip(xml), GZIP, "Content-Type: application/xml"));

    assertThat(SHOP.read(key).header("Content-Type")).isEqualTo("application/xml");
    assertThat(Cli.at(SHOP.node).ok("get", "page", key).bytes())
        .isEqualTo(xml.getBytes(ISO_8859_1));
  }

  private static void assertPage(String answer) {
    Client.Reply reply = SHOP.read(SHOP.key(request -> request.send(answer).close()));
    assertThat(reply.body()).isEqualTo("page");
    assertThat(reply.header("Content-Encoding")).isNull();
  }

  private static String failureOf(String answer) {
    return SHOP.read(SHOP.key(request -> request.send(answer).close())).problem(502, "LOAD_FAILED");
  }

  private static String gzip(String bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    return pack(bytes, new GZIPOutputStream(packed), packed);
  }

  private static String deflate(String bytes, boolean bare) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    return pack(bytes, new DeflaterOutputStream(packed, new Deflater(6, bare)), packed);
  }

  private static String pack(String bytes, OutputStream packer, ByteArrayOutputStream packed)
      throws IOException {
    try (packer) {
      packer.write(bytes.getBytes(ISO_8859_1));
    }
    return packed.toString(ISO_8859_1);
  }
}
