# Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/.
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: workflowruns.onelane.dev
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - onelane.dev
      apiVersions:
      - '*'
      resources:
      - workflowruns
      scope: Namespaced
      operations:
      - CREATE
      - UPDATE
  variables:
  - name: own
    expression: 'request.operation == ''CREATE'' && has(object.spec.concurrency) ? [object.spec.concurrency] : []'
  - name: grouped
    expression: 'request.operation == ''CREATE'' && has(object.spec.jobs) ? object.spec.jobs.filter(id, has(object.spec.jobs[id].concurrency))
      : []'
  validations:
  - expression: '!variables.own.exists(c, type(c) == map && c.filter(key, !(key in ["group", "queue", "namespace", "cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"])).size() > 0)'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.'' + c.filter(key, !(key in ["group", "queue", "namespace",
      "cancelInProgress", "cancel-in-progress", "cancel_in_progress"]))[0] + '': unknown key; use group, queue, cancelInProgress
      and namespace'')[0]'
  - expression: variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      !(key in ["group", "queue", "namespace", "cancelInProgress", "cancel-in-progress", "cancel_in_progress"])).size() >
      0)).size() == 0
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      !(key in ["group", "queue", "namespace", "cancelInProgress", "cancel-in-progress", "cancel_in_progress"])).size() >
      0)).map(id, [object.spec.jobs[id].concurrency].map(c, ''spec.jobs.'' + id + ''.concurrency'' + ''.'' + c.filter(key,
      !(key in ["group", "queue", "namespace", "cancelInProgress", "cancel-in-progress", "cancel_in_progress"]))[0] + '':
      unknown key; use group, queue, cancelInProgress and namespace''))[0][0]'
  - expression: '!variables.own.exists(c, type(c) == map && c.filter(key, key in ["cancelInProgress", "cancel-in-progress",
      "cancel_in_progress"]).size() > 1)'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + '': cancelInProgress is spelled twice'')[0]'
  - expression: variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      key in ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"]).size() > 1)).size() == 0
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      key in ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"]).size() > 1)).map(id, [object.spec.jobs[id].concurrency].map(c,
      ''spec.jobs.'' + id + ''.concurrency'' + '': cancelInProgress is spelled twice''))[0][0]'
  - expression: '!variables.own.exists(c, type((type(c) == map ? c.group : c)) == string && (type(c) == map ? c.group : c).trim()
      == '''')'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.group: the group is empty'')[0]'
  - expression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type((type(c) == map ? c.group
      : c)) == string && (type(c) == map ? c.group : c).trim() == '''')).size() == 0'
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type((type(c) == map ? c.group
      : c)) == string && (type(c) == map ? c.group : c).trim() == '''')).map(id, [object.spec.jobs[id].concurrency].map(c,
      ''spec.jobs.'' + id + ''.concurrency'' + ''.group: the group is empty''))[0][0]'
  - expression: '!variables.own.exists(c, has(object.spec.jobs) && type((type(c) == map ? c.group : c)) == string && (type(c)
      == map ? c.group : c).matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"))'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.group: a group is stored and listed, so it cannot read
      secrets'')[0]'
  - expression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, has(object.spec.jobs) && type((type(c)
      == map ? c.group : c)) == string && (type(c) == map ? c.group : c).matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"))).size()
      == 0'
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, has(object.spec.jobs) &&
      type((type(c) == map ? c.group : c)) == string && (type(c) == map ? c.group : c).matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"))).map(id,
      [object.spec.jobs[id].concurrency].map(c, ''spec.jobs.'' + id + ''.concurrency'' + ''.group: a group is stored and listed,
      so it cannot read secrets''))[0][0]'
  - expression: '!variables.own.exists(c, type(c) == map && has(c.queue) && c.queue != ''single'' && ["cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"].exists(key, key in c && (c[key] == true || c[key] == ''true'')))'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.cancelInProgress: it cannot be true with queue: max
      or none'')[0]'
  - expression: variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && has(c.queue) &&
      c.queue != 'single' && ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"].exists(key, key in c && (c[key]
      == true || c[key] == 'true')))).size() == 0
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && has(c.queue)
      && c.queue != ''single'' && ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"].exists(key, key in c &&
      (c[key] == true || c[key] == ''true'')))).map(id, [object.spec.jobs[id].concurrency].map(c, ''spec.jobs.'' + id + ''.concurrency''
      + ''.cancelInProgress: it cannot be true with queue: max or none''))[0][0]'
  - expression: object.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii() in ["true", "force", "abandon",
      "false"] || (oldObject != null && oldObject.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii()
      == object.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii())
    message: 'metadata.annotations[onelane.dev/cancel]: use one of true, force, abandon'
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: workflowruns.onelane.dev
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: workflowruns.onelane.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: job-advice.onelane.dev
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - jobs
      operations:
      - CREATE
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - cronjobs
      operations:
      - CREATE
      - UPDATE
  variables:
  - name: job
    expression: 'request.kind.kind == ''Job'' ? dyn(object) : dyn(object).spec.jobTemplate'
  validations:
  - expression: '!(!variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && (variables.job.spec.template.?metadata.?labels[?''onelane.dev/concurrency''].hasValue()
      || variables.job.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue()))'
    message: this Job joins no group, as the label onelane.dev/concurrency is not in the Job's own metadata
  - expression: '!(!variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && variables.job.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''onelane.dev/concurrency''))'
    message: this Job's pods will wait for ever, as they have the gate onelane.dev/concurrency but the Job lacks the label
  - expression: '!(variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && !variables.job.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue()
      && (object.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue() || variables.job.spec.template.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue()))'
    message: the annotation onelane.dev/concurrency is ignored, as it is not in the Job's own metadata
  - expression: '!(variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && variables.job.spec.template.spec.?nodeName.orValue('''')
      != '''')'
    message: Onelane will fail this Job, as a pod with a nodeName cannot wait at a gate; use a nodeSelector
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: job-advice.onelane.dev
spec:
  policyName: job-advice.onelane.dev
  validationActions:
  - Warn
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: jobs.onelane.dev
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - jobs
      operations:
      - CREATE
      - UPDATE
    objectSelector:
      matchExpressions:
      - key: onelane.dev/concurrency
        operator: Exists
  validations:
  - expression: oldObject != null || !(object.?metadata.?labels[?'onelane.dev/concurrency'].hasValue() && !object.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == 'onelane.dev/concurrency'))
    message: 'spec.template.spec: a Job with the label onelane.dev/concurrency needs a gate, or its pods would not wait for
      their turn; add this line: schedulingGates: [{name: onelane.dev/concurrency}]'
  - expression: oldObject == null || oldObject.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed']
      && c.status == 'True') || !(object.?metadata.?labels[?'onelane.dev/concurrency'].hasValue() && !object.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == 'onelane.dev/concurrency')) || (oldObject != null && (oldObject.?metadata.?labels[?'onelane.dev/concurrency'].hasValue()
      && !oldObject.spec.template.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'onelane.dev/concurrency')))
    message: 'spec.template.spec: a Job with the label onelane.dev/concurrency needs a gate, or its pods would not wait for
      their turn; create the Job anew, with this line: schedulingGates: [{name: onelane.dev/concurrency}]'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: jobs.onelane.dev
spec:
  policyName: jobs.onelane.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cronjobs.onelane.dev
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - cronjobs
      operations:
      - CREATE
      - UPDATE
  validations:
  - expression: '!((object.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && !object.spec.jobTemplate.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''onelane.dev/concurrency'')) && !object.?metadata.?annotations[?''onelane.dev/jobs-get-the-gate''].hasValue())
      || (oldObject != null && ((oldObject.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() &&
      !oldObject.spec.jobTemplate.spec.template.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''onelane.dev/concurrency''))
      && !oldObject.?metadata.?annotations[?''onelane.dev/jobs-get-the-gate''].hasValue()))'
    message: 'spec.jobTemplate.spec.template.spec: Jobs with the label onelane.dev/concurrency need a gate, or their pods
      would not wait for their turn; add this line: schedulingGates: [{name: onelane.dev/concurrency}]'
  - expression: '!(!object.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && (object.?metadata.?labels[?''onelane.dev/concurrency''].hasValue()
      || object.spec.jobTemplate.spec.template.?metadata.?labels[?''onelane.dev/concurrency''].hasValue())) || (oldObject
      != null && (!oldObject.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && (oldObject.?metadata.?labels[?''onelane.dev/concurrency''].hasValue()
      || oldObject.spec.jobTemplate.spec.template.?metadata.?labels[?''onelane.dev/concurrency''].hasValue())))'
    message: 'spec.jobTemplate.metadata.labels: put the label onelane.dev/concurrency here, not on the CronJob itself or on
      its pods; only a Job''s own label joins a group'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cronjobs.onelane.dev
spec:
  policyName: cronjobs.onelane.dev
  validationActions:
  - Deny
