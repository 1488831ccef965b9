package io.corral.impl.codec;

import io.corral.Codec;
import io.vertx.core.buffer.Buffer;

/** A built-in codec, which is trusted with the stored bytes and needs no copy of them. */
interface BytesCodec<V> extends Codec<V> {
  V decode(byte[] bytes);

  @Override
  default V decode(Buffer bytes) {
    return decode(bytes.getBytes());
  }
}
