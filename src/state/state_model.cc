#include "state/state_model.h"

#include "state/state_session.h"

namespace tracelore::state {
namespace {

class StateModel final : public Model {
 public:
  explicit StateModel(std::unique_ptr<Service> service) : service_(std::move(service)) {}

  std::unique_ptr<ModelSession> Open(std::uint64_t seed) const override {
    return std::make_unique<StateSession>(*service_, seed + service_->salt);
  }

  std::vector<std::string> Recordings() const override {
    std::vector<std::string> names;
    for (const Session& session : service_->archive().sessions()) names.push_back(session.name);
    return names;
  }

 private:
  std::unique_ptr<const Service> service_;
};

}  // namespace

StatusOr<std::unique_ptr<Model>> Load(const ModelFile& file) {
  ASSIGN_OR_RETURN(std::unique_ptr<Service> service, Service::Load(file));
  return std::make_unique<StateModel>(std::move(service));
}

}  // namespace tracelore::state
