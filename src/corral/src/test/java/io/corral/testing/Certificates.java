package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.RedisConfig;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;

/** A self-signed certificate for 127.0.0.1, which serves as authority, server and client. */
public record Certificates(Path certFile, Path keyFile) {

  /** Makes one with the JDK's keytool, and writes it as PEM. */
  public static Certificates create(Path directory) throws Exception {
    Path store = directory.resolve("store.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command =
        new ArrayList<>(List.of(keytool, "-genkeypair", "-keystore", store.toString()));
    command.addAll(
        List.of(
            "-storepass password -alias redis -keyalg RSA -dname CN=redis -ext san=ip:127.0.0.1"
                .split(" ")));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    char[] password = "password".toCharArray();
    java.security.KeyStore keys = java.security.KeyStore.getInstance(store.toFile(), password);
    return new Certificates(
        pem(
            directory.resolve("cert.pem"),
            "CERTIFICATE",
            keys.getCertificate("redis").getEncoded()),
        pem(
            directory.resolve("key.pem"),
            "PRIVATE KEY",
            keys.getKey("redis", password).getEncoded()));
  }

  /** Makes one for these names too, with openssl, since keytool takes no underscore. */
  public static Certificates named(Path directory, String... names) throws Exception {
    return holding(directory, "IP:127.0.0.1,DNS:" + String.join(",DNS:", names));
  }

  /** Makes one for just these subject alternative names, such as {@code DNS:localhost}. */
  public static Certificates holding(Path directory, String names) throws Exception {
    Certificates made =
        new Certificates(directory.resolve("named.crt"), directory.resolve("named.key"));
    List<String> command = new ArrayList<>();
    command.addAll(List.of("openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=shop".split(" ")));
    command.addAll(List.of("-out", "" + made.certFile, "-keyout", "" + made.keyFile, "-addext"));
    command.add("subjectAltName=" + names);
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
    return made;
  }

  /** For a server that shows this certificate. */
  public SSLContext serverContext(Vertx vertx) throws Exception {
    PemKeyCertOptions pem =
        new PemKeyCertOptions().setCertPath(certFile.toString()).setKeyPath(keyFile.toString());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(pem.getKeyManagerFactory(vertx).getKeyManagers(), null, null);
    return context;
  }

  /** The arguments that make a Redis take TLS on a port, and ask clients for a certificate. */
  public List<String> redisArguments(int port) {
    return List.of(
        "--tls-port",
        "" + port,
        "--tls-cert-file",
        certFile.toString(),
        "--tls-key-file",
        keyFile.toString(),
        "--tls-ca-cert-file",
        certFile.toString());
  }

  public RedisConfig addTo(RedisConfig config) {
    return config
        .setCaFile(certFile.toString())
        .setCertFile(certFile.toString())
        .setKeyFile(keyFile.toString());
  }

  static Path pem(Path file, String label, byte[] content) throws IOException {
    String base64 = java.util.Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    return Files.writeString(
        file, "-----BEGIN " + label + "-----\n" + base64 + "\n-----END " + label + "-----\n");
  }
}
