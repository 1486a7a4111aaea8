#pragma once

#include <functional>
#include <string>

#include "base/http.h"

namespace tracelore {

// Gives the text to put in a secret's place, which may be the secret itself.
using SecretRewrite = std::function<std::string(const std::string& secret)>;

// Applies `rewrite` to credentials, cookie values, and fields named like passwords, tokens and
// keys. What it leaves unchanged keeps its bytes.
void RewriteSecrets(Request& request, const SecretRewrite& rewrite);
void RewriteSecrets(Response& response, const SecretRewrite& rewrite);

}  // namespace tracelore
