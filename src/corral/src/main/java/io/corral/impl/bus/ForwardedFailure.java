package io.corral.impl.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.CorralException;
import io.corral.impl.request.Failures;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * An errand's failure on its way back to the node that forwarded it: "CODE message" in UTF-8, or no
 * bytes for one that has no code.
 */
final class ForwardedFailure {
  private static final Logger LOG = System.getLogger(ForwardedFailure.class.getName());

  private ForwardedFailure() {}

  static byte[] write(Throwable failure) {
    if (failure instanceof CorralException coded) {
      return (coded.code() + " " + Failures.detailOf(coded)).getBytes(UTF_8);
    }
    LOG.log(Level.ERROR, "A request that another node forwarded failed unexpectedly", failure);
    return new byte[0];
  }

  static RuntimeException read(byte[] bytes) {
    if (bytes.length == 0) {
      return new IllegalStateException(
          "the node that this request was forwarded to failed; its log has the cause");
    }
    return Failures.parse(new String(bytes, UTF_8), null);
  }
}
