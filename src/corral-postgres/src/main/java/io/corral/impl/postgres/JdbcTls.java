package io.corral.impl.postgres;

import io.corral.impl.tls.Identity;
import io.corral.impl.tls.PemFile;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.ssl.WrappedFactory;

/**
 * Gives pgjdbc the PEM files that the rest of Corral takes. Its own factory reads fewer forms of
 * keys, and looks in the home directory. The driver itself checks the host's name.
 */
public final class JdbcTls extends WrappedFactory {
  /** The driver calls it for each connection, with the options' names as properties. */
  public JdbcTls(Properties files) throws Exception {
    String certFile = files.getProperty("certFile");
    KeyManager[] keys =
        certFile == null
            ? null
            : new Identity(certFile, files.getProperty("keyFile"))
                .keyCert()
                .getKeyManagerFactory(null)
                .getKeyManagers();
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(authoritiesIn(files.getProperty("caFile")));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys, trust.getTrustManagers(), null);
    factory = context.getSocketFactory();
  }

  /** Null stands for the JVM's. */
  private static @Nullable KeyStore authoritiesIn(@Nullable String caFile) throws Exception {
    if (caFile == null) {
      return null;
    }
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (X509Certificate authority : new PemFile("caFile", caFile).certificates()) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    return store;
  }
}
