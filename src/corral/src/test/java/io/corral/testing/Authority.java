package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;

/** A certificate authority, made with the JDK's keytool. */
public final class Authority {
  private static final String PASSWORD = "password";

  private final Path directory;
  private final Path store;
  private final Path caFile;

  public Authority(Path directory) throws Exception {
    this.directory = directory;
    this.store = directory.resolve("authority.p12");
    this.caFile = generate("authority", "-ext bc:c").certFile();
  }

  public Path caFile() {
    return caFile;
  }

  /** A certificate for 127.0.0.1, with any further arguments of keytool. */
  public Certificates issue(String name, String arguments) throws Exception {
    return generate(name, "-signer authority -ext san=ip:127.0.0.1 " + arguments);
  }

  private Certificates generate(String name, String arguments) throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", store.toString()));
    String words =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -storepass %s -alias %s -dname CN=%2$s %s";
    command.addAll(List.of(words.formatted(PASSWORD, name, arguments).split(" ")));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
    KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    return new Certificates(
        Certificates.pem(
            directory.resolve(name + ".crt"),
            "CERTIFICATE",
            keys.getCertificate(name).getEncoded()),
        Certificates.pem(
            directory.resolve(name + ".key"),
            "PRIVATE KEY",
            keys.getKey(name, PASSWORD.toCharArray()).getEncoded()));
  }
}
