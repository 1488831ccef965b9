package io.corral.impl.redis;

class ModelLogTest extends LogContract {
  @Override
  LogUnderTest create() {
    return new ModelLog(true);
  }
}
