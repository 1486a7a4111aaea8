#include "base/hash.h"

#include <gtest/gtest.h>

namespace tracelore {
namespace {

TEST(Md5, AgreesWithRfc1321) {
  EXPECT_EQ(Md5(""), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(Md5("abc"), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_EQ(Md5("message digest"), "f96b697d7cb7938d525a2f31aaf161d0");
  std::string two_blocks;
  for (int i = 0; i < 8; ++i) two_blocks += "1234567890";
  EXPECT_EQ(Md5(two_blocks), "57edf4a22be3c955ac49da2e2107b67a");
}

TEST(Sha1, AgreesWithRfc3174) {
  EXPECT_EQ(Sha1("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_EQ(Sha1("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "84983e441c3bd26ebaae4aa1f95129e5e54670f1");
  EXPECT_EQ(Sha1(std::string(1'000'000, 'a')), "34aa973cd4c4daa4f61eeb2bdbad27316534016f");
}

TEST(Sha256, AgreesWithFips180) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Digests, TakeZeroBytesAndNoBytes) {
  const std::string zero(1, '\0');
  EXPECT_EQ(Md5(zero), "93b885adfe0da089cdf634904fd59f71");
  EXPECT_EQ(Sha1(zero), "5ba93c9db0cff93f52b521d7420e43f6eda2784f");
  EXPECT_EQ(Sha1({}), "da39a3ee5e6b4b0d3255bfef95601890afd80709");
}

}  // namespace
}  // namespace tracelore
