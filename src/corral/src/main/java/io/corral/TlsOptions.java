package io.corral;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** The PEM files of a node's TLS. They are read and checked when the node starts. */
public final class TlsOptions {
  private @Nullable String certFile;
  private @Nullable String keyFile;
  private @Nullable String caFile;

  /** No files yet. */
  public TlsOptions() {}

  /** A copy. */
  public TlsOptions(TlsOptions other) {
    certFile = other.certFile;
    keyFile = other.keyFile;
    caFile = other.caFile;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public TlsOptions(JsonObject json) {
    Fields.of(json)
        .string("certFile", this::setCertFile)
        .string("keyFile", this::setKeyFile)
        .string("caFile", this::setCaFile)
        .refuseOthers();
  }

  /** This node's certificate, followed by any intermediate ones. */
  public TlsOptions setCertFile(String certFile) {
    this.certFile = Limits.path("certFile", certFile);
    return this;
  }

  public @Nullable String getCertFile() {
    return certFile;
  }

  /** The certificate's private key: RSA or EC, with no passphrase. */
  public TlsOptions setKeyFile(String keyFile) {
    this.keyFile = Limits.path("keyFile", keyFile);
    return this;
  }

  public @Nullable String getKeyFile() {
    return keyFile;
  }

  /**
   * The authorities whose certificates are let in. Names are not checked, so use an authority that
   * signs for this cluster alone.
   */
  public TlsOptions setCaFile(String caFile) {
    this.caFile = Limits.path("caFile", caFile);
    return this;
  }

  public @Nullable String getCaFile() {
    return caFile;
  }
}
