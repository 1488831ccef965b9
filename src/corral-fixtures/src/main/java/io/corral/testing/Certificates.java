package io.corral.testing;

import io.vertx.core.Vertx;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;

/** A self-signed certificate for 127.0.0.1, which serves as authority, server and client. */
public record Certificates(Path certFile, Path keyFile) {

  /** Makes one with the JDK's keytool, and writes it as PEM. */
  public static Certificates create(Path directory) throws Exception {
    return new Certificates(directory.resolve("cert.pem"), directory.resolve("key.pem"))
        .generate(directory.resolve("store.p12"), "redis", "-keyalg RSA -ext san=ip:127.0.0.1");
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
    Command.run(command, Map.of());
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

  /** Adds a key pair to a store with keytool, and writes it to the two files. */
  Certificates generate(Path store, String name, String arguments) throws Exception {
    String password = "password";
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", store.toString()));
    String words =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -storepass %s -alias %s -dname CN=%2$s %s";
    command.addAll(List.of(words.formatted(password, name, arguments).split(" ")));
    Command.run(command, Map.of());
    KeyStore keys = KeyStore.getInstance(store.toFile(), password.toCharArray());
    byte[] key = keys.getKey(name, password.toCharArray()).getEncoded();
    pem(certFile, "CERTIFICATE", keys.getCertificate(name).getEncoded());
    pem(keyFile, "PRIVATE KEY", key);
    return this;
  }

  private static void pem(Path file, String label, byte[] content) throws IOException {
    String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.writeString(
        file, "-----BEGIN " + label + "-----\n" + base64 + "\n-----END " + label + "-----\n");
  }
}
