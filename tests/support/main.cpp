#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    if (std::getenv("CI") != nullptr && testing::UnitTest::GetInstance()->skipped_test_count() > 0) {
        std::fputs("in CI a skip is a failure\n", stderr);
        return 1;
    }
    return status;
}
