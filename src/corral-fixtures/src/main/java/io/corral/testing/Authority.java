package io.corral.testing;

import java.nio.file.Path;

/** A certificate authority, made with the JDK's keytool. */
public final class Authority {
  private final Path store;
  private final Path caFile;

  public Authority(Path directory) throws Exception {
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
    return new Certificates(
            store.resolveSibling(name + ".crt"), store.resolveSibling(name + ".key"))
        .generate(store, name, "-keyalg EC " + arguments);
  }
}
