package io.corral.node;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.corral.CorralOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class NodeFileTest {
  private static final String REDIS = "namespace: shop\nredis: redis://127.0.0.1:6379\n";
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PORT", "8081", "ODD", "a: b #c\n$1 \\ ${PORT}", "EMPTY", "");

  @TempDir Path directory;

  @Test
  void theSampleFileLoads() {
    NodeFile file = NodeFile.read(Path.of("conf/node.yaml"), Map.of());

    assertThat(file.corral().getCaches().get("product").getTtl()).isEqualTo(Duration.ofMinutes(5));
    assertThat(file.cluster().getMembers()).hasSize(3);
  }

  @Test
  void theSampleFilesCommentedOptionsLoadToo() throws IOException {
    String sample =
        Files.readString(Path.of("conf/node.yaml"))
            .replaceFirst("(?m)^redis: .*", "")
            .replaceAll("# (redis|token|headers|outbox|changes): ", "$1: ");
    Path path = Files.writeString(path(), sample);

    NodeFile file =
        NodeFile.read(
            path,
            Map.of(
                "REDIS_PASSWORD",
                "r",
                "CORRAL_TOKEN",
                "c",
                "ORIGIN_TOKEN",
                "o",
                "PGPASSWORD",
                "p"));

    assertThat(file.corral().getRedis().getPassword()).isEqualTo("r");
    assertThat(file.http().admin().getToken()).isEqualTo("c");
    assertThat(file.outbox().getPassword()).isEqualTo("p");
    assertThat(file.changes().getTables()).containsOnlyKeys("products");
  }

  @Test
  void theOutboxIsCheckedWithTheRestOfTheFile() {
    assertThatThrownBy(() -> read("outbox: {user: corral}"))
        .hasMessageContaining("outbox.url is missing");
  }

  @Test
  void byDefaultANodeIsAloneOnLoopback() throws IOException {
    NodeFile file = read("caches: {product: {ttl: 5m}}");

    assertThat(file.cluster()).isNull();
    assertThat(file.http().host()).isEqualTo("127.0.0.1");
    assertThat(file.http().port()).isEqualTo(8080);
  }

  @Test
  void everyOptionOfTheLibraryIsAccepted() throws IOException {
    CorralOptions options = new CorralOptions().setNamespace("shop").setRedis("redis://127.0.0.1");

    assertThat(read(options.toJson().encode()).corral().toJson()).isEqualTo(options.toJson());
  }

  @Test
  void theClusterIsNamedAfterTheNamespaceUnlessItHasAName() throws IOException {
    assertThat(read(REDIS + "cluster: {}").cluster().getName()).isEqualTo("shop");
    assertThat(read(REDIS + "cluster: {name: corral}").cluster().getName()).isEqualTo("corral");
  }

  @Test
  void aVariableIsOnlyEverText() throws IOException {
    NodeFile file =
        read(
            """
            # ${UNSET} in a comment is nothing.
            namespace: shop
            redis:
              endpoints: ["redis://127.0.0.1:${PORT}"]
              password: ${ODD}$${PORT}
            http:
              port: ${PORT}
            """);

    assertThat(file.corral().getRedis().getPassword()).isEqualTo("a: b #c\n$1 \\ ${PORT}${PORT}");
    assertThat(file.corral().getRedis().getEndpoints()).containsExactly("redis://127.0.0.1:8081");
    assertThat(file.http().port()).isEqualTo(8081);
  }

  @Test
  void aSecretFileIsReadHoweverItWasSaved() throws IOException {
    Path secret = directory.resolve("a $ecret");
    String yaml =
        "namespace: shop\nredis: {endpoints: ['redis://127.0.0.1'], password: '${file:%s}'}";
    for (String saved : List.of("%s", "%s\n", "%s\r\n", "%s\n\n", "\uFEFF%s\r\n")) {
      Files.writeString(secret, saved.formatted(" é: ${PORT}\n# "));

      assertThat(read(yaml.formatted(secret)).corral().getRedis().getPassword())
          .isEqualTo(" é: ${PORT}\n# ");
    }
    Files.writeString(secret, "\uFEFFhunter2\r\n", UTF_16LE);
    assertThat(read(yaml.formatted(secret)).corral().getRedis().getPassword()).isEqualTo("hunter2");
  }

  @Test
  void aSecretFilesPathMayReadVariables() throws IOException {
    Files.writeString(directory.resolve("8081.txt"), "hunter2\n");

    assertThat(
            read("http:\n  token: a${file:" + directory + "/${PORT}.txt}z")
                .http()
                .admin()
                .getToken())
        .isEqualTo("ahunter2z");
  }

  @Test
  void aSecretFileThatIsEmptyOrHugeIsRefused() throws IOException {
    Path secret = directory.resolve("secret");
    String yaml = "http:\n  token: ${file:" + secret + "}";

    Files.writeString(secret, "\r\n");
    assertThatThrownBy(() -> read(yaml)).hasMessageContainingAll("http.token", "is empty");
    Files.writeString(secret, "x".repeat(70_000));
    assertThatThrownBy(() -> read(yaml)).hasMessageContaining("limit of 64KB");
  }

  @Test
  void textThatLooksLikeANumberOrAFlagStaysAsTyped() throws IOException {
    NodeFile file = read("namespace: no\naddress: 1.10\nhttp: {token: 0123}");

    assertThat(file.corral().getNamespace()).isEqualTo("no");
    assertThat(file.corral().getAddress()).isEqualTo("1.10");
    assertThat(file.http().admin().getToken()).isEqualTo("0123");
  }

  @Test
  void filesSavedOnWindowsLoad() throws IOException {
    String text = "\uFEFFaddress: café\r\nhttp:\r\n  port: 81\r\n";

    assertThat(read(text).corral().getAddress()).isEqualTo("café");
    assertThat(NodeFile.read(Files.writeString(path(), text, UTF_16LE), Map.of()).http().port())
        .isEqualTo(81);
  }

  @Test
  void jsonLoadsEvenWhenIndentedWithTabs() throws IOException {
    assertThat(read("{\n\t\"http\":{\n\t\t\"port\":81\n\t}\n}").http().port()).isEqualTo(81);
  }

  @Test
  void aFileThatCannotBeReadSaysWhy() throws IOException {
    assertThatThrownBy(() -> NodeFile.read(path(), Map.of())).hasMessage(path() + ": no such file");
    assertThatThrownBy(() -> NodeFile.read(directory, Map.of())).hasMessageContaining("directory");
    Files.writeString(path(), "address: café\n", ISO_8859_1);
    assertThatThrownBy(() -> NodeFile.read(path(), Map.of())).hasMessageContaining("not UTF-8");
  }

  @TestFactory
  List<DynamicTest> aFaultIsNamedInOneLineWithoutTheSecret() {
    return List.of(
        refused("", "the file has no options"),
        refused("# A no-break space:\nnamespace:\u00a0shop", "line 2: expected a name, a colon"),
        refused("caches: {product: {ttl: 300}}", "caches.product.ttl is \"300\"; add a unit"),
        refused("caches: {product: {tll: 5m}}", "caches.product.tll is unknown"),
        refused("caches:\n  product:", "caches.product.ttl is missing"),
        refused("htp: {}", "htp is unknown; the names here are namespace,"),
        refused("http: {prot: 1}", "http.prot is unknown"),
        refused("http: {port: 70000}", "http.port is 70000"),
        refused("http: {host: 0.0.0.0}", "http.token is missing"),
        refused("http: {hosts: ['a:80']}", "http.hosts has \"a:80\""),
        refused("http: {token: 'hunter2 '}", "http.token must be"),
        refused("http: {token: '${EMPTY}'}", "http.token must be"),
        refused("http: {token: '${TOKEN}'}", "http.token needs the environment variable TOKEN"),
        refused("http: {token: '${TOKEN:-hunter2}'}", "http.token has a ${ that is not"),
        refused("http: {token:hunter2}", "line 1: http.token needs a colon and a space"),
        refused("http: {token: '${file:none}'}", "http.token needs the file \"none\": no such"),
        refused("http: {token: '${file:}'}", "http.token has a ${ that is not"),
        refused("http: {readToken: hunter2}", "http.token is missing; readToken needs it"),
        refused("http: {token: hunter2, readToken: hunter2}", "http.readToken is the same"),
        refused("http: {token: a, readToken: 'hunter2 '}", "http.readToken must be"),
        refused("http:\n  tls:", "http.tls is empty"),
        refused("http: {tls: {}}", "http.tls.certFile is missing"),
        refused("http: {tls: {caFile: a}}", "http.tls.caFile is unknown"),
        refused("http: {tls: {certFile: none}}", "http.tls.certFile is \"none\", but there is no"),
        refused("http: {tls: {keyFile: '-----hunter2'}}", "http.tls.keyFile must be a file's path"),
        refused("redis: {keyFile: '-----hunter2'}", "redis.keyFile must be a file's path"),
        refused("outbox: {keyFile: '-----hunter2'}", "outbox.keyFile must be a file's path"),
        refused(REDIS + "cluster: {host: 192.0.2.1}", "cluster.tls is missing"),
        refused(REDIS + "cluster:\n  tls:", "cluster.tls is empty"),
        refused(REDIS + "cluster: {tls: {}, insecureBus: true}", "cluster.insecureBus does not go"),
        refused(REDIS + "cluster: {dns: a, members: ['b:1']}", "cluster.dns does not go with"),
        refused(REDIS + "cluster: {dns: 'http://a'}", "cluster.dns is \"http://a\"; write"),
        refused(REDIS + "cluster: {dns: 'a:0'}", "cluster.dns port is 0"),
        refused(REDIS + "cluster: {busPort: 5701}", "cluster.busPort is 5701, as port is"),
        refused(REDIS + "cluster: {advertisedBusPort: 1}", "cluster.busPort is missing"),
        refused(REDIS + "cluster: {busPort: 1, advertisedPort: 1}", "cluster.advertisedPort and"),
        refused(REDIS + "cluster: {advertisedHost: 'a:1'}", "cluster.advertisedHost is \"a:1\""),
        refused(REDIS + "cluster: {advertisedHost: 0.0.0.0}", "cluster.advertisedHost is 0.0.0.0"),
        refused("cluster: {port: 5701}", "redis is missing"),
        refused("redis: redis://:hunter2@127.0.0.1", "namespace is missing"),
        refused("redis: http://:hunter2@127.0.0.1", "redis is not a Redis URL"),
        refused(REDIS + "cluster: {members: [5701]}", "cluster.members has \"5701\""),
        refused("http:\n  token: hunter2\n  token: hunter2", "line 3: http.token is given twice"),
        refused("http: {}\n---\nhttp: {}", "line 3: a second document begins"),
        refused("http:\n  token: *hunter2", "line 2: YAML aliases and tags"),
        refused("http:\n  token: !hunter2 x", "line 2: YAML aliases and tags"),
        refused("http:\n  token: !hunter2!x y", "line 2: found undefined tag handle"),
        refused("http:\n  token: hunter2: x", "line 2: mapping values are not allowed here"),
        refused("http:\n  token: \"\\Uhunter22\"", "line 2: expected escape sequence"),
        refused("http:\n\ttoken: hunter2", "line 2: found character '\\t(TAB)'"),
        refused("http:\n  token: 'hunter2\n", "line 3: found unexpected end of stream, while"),
        refused("http: {token: ${TOKEN}}", "line 1: expected ',' or '}', but got {; inside"),
        refused("http: {token: hunter2\u0000}", "the file holds a control character"));
  }

  private DynamicTest refused(String text, String start) {
    return dynamicTest(
        start,
        () ->
            assertThatThrownBy(() -> read(text))
                .isInstanceOf(CommandFailure.class)
                .hasMessageStartingWith(path() + ": " + start)
                .hasMessageNotContainingAny("hunter2", "\n"));
  }

  private NodeFile read(String text) throws IOException {
    return NodeFile.read(Files.writeString(path(), text), ENVIRONMENT);
  }

  private Path path() {
    return directory.resolve("node.yaml");
  }
}
