# Teaches Argo CD the health of both kinds of manifest:
#   kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/health.yaml
data:
  resource.customizations.health.acid.zalan.do_postgresql: &health |
    local status = obj.status or {}
    local annotations = obj.metadata.annotations or {}
    if annotations["pgherd.io/paused"] == "true" then
      return { status = "Suspended", message = "paused" }
    end

    -- A condition of an earlier generation says nothing of the edit that is being synced.
    local current = {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.observedGeneration == obj.metadata.generation then
        current[condition.type] = condition
      end
    end

    if current.Stalled then
      return { status = "Degraded", message = current.Stalled.message }
    end
    if current.Reconciling then
      return { status = "Progressing", message = current.Reconciling.message }
    end
    if current.Ready and current.Ready.status == "True" then
      return { status = "Healthy", message = "" }
    end
    return { status = "Progressing", message = "waiting for pgherd" }
  resource.customizations.health.pgherd.io_ExternalPostgres: *health
