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
  - name: fields
    expression: 'request.operation != ''CREATE'' ? [] : (has(object.spec.concurrency) ? [{''path'': dyn(''spec.concurrency''),
      ''value'': dyn(object.spec.concurrency)}] : []) + (has(object.spec.jobs) ? object.spec.jobs.map(id, has(object.spec.jobs[id].concurrency),
      {''path'': dyn(''spec.jobs.'' + id + ''.concurrency''), ''value'': dyn(object.spec.jobs[id].concurrency)}) : [])'
  - name: blocks
    expression: 'variables.fields.map(f, type(f.value) == list ? [0, 1, 2, 3, 4, 5, 6, 7].map(i, i < f.value.size(), {''path'':
      dyn(f.path + ''['' + string(i) + '']''), ''index'': dyn(i), ''block'': dyn(type(f.value[i]) == map ? f.value[i] : dyn({''group'':
      f.value[i]}))}) : [{''path'': dyn(f.path), ''index'': dyn(0), ''block'': dyn(type(f.value) == map ? f.value : dyn({''group'':
      f.value}))}])'
  - name: listed
    expression: 'variables.blocks.map(field, field.size() > 1, field.map(b, has(b.block.group) && type(b.block.group) == string,
      {''path'': dyn(b.path), ''index'': dyn(b.index), ''key'': dyn((has(b.block.namespace) && type(b.block.namespace) in
      [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.namespace) : '''') + ''/'' + b.block.group.trim().lowerAscii())}))'
  validations:
  - expression: '!variables.fields.exists(f, type(f.value) == list && (f.value.size() == 0 || f.value.size() > 8))'
    messageExpression: 'variables.fields.map(f, type(f.value) == list && (f.value.size() == 0 || f.value.size() > 8), f.path
      + '': a list takes 1 to 8 groups, not '' + string(f.value.size()))[0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, b.block.filter(key, !(key in ["cancel-in-progress", "cancelInProgress",
      "cancel_in_progress", "group", "namespace", "priority", "queue", "weight"])).size() > 0))'
    messageExpression: 'variables.blocks.map(field, field.map(b, b.block.filter(key, !(key in ["cancel-in-progress", "cancelInProgress",
      "cancel_in_progress", "group", "namespace", "priority", "queue", "weight"])).size() > 0, b.path + ''.'' + b.block.filter(key,
      !(key in ["cancel-in-progress", "cancelInProgress", "cancel_in_progress", "group", "namespace", "priority", "queue",
      "weight"]))[0] + '': unknown key; use group, queue, cancelInProgress, namespace, weight and priority'')).filter(found,
      found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, b.block.filter(key, key in ["cancelInProgress", "cancel-in-progress",
      "cancel_in_progress"]).size() > 1))'
    messageExpression: 'variables.blocks.map(field, field.map(b, b.block.filter(key, key in ["cancelInProgress", "cancel-in-progress",
      "cancel_in_progress"]).size() > 1, b.path + '': cancelInProgress is spelled twice'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, !has(b.block.group) || !(type(b.block.group) in [dyn(string),
      dyn(int), dyn(double), dyn(bool)])))'
    messageExpression: 'variables.blocks.map(field, field.map(b, !has(b.block.group) || !(type(b.block.group) in [dyn(string),
      dyn(int), dyn(double), dyn(bool)]), b.path + (has(b.block.group) ? ''.group: must be text, a number or a boolean'' :
      ''.group: this field is required''))).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.group) && type(b.block.group) == string && b.block.group.trim()
      == ''''))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.group) && type(b.block.group) == string && b.block.group.trim()
      == '''', b.path + ''.group: the group is empty'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(object.spec.jobs) && has(b.block.group) && type(b.block.group)
      == string && b.block.group.matches(''(?i)secrets'') && b.block.group.matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]")))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(object.spec.jobs) && has(b.block.group) && type(b.block.group)
      == string && b.block.group.matches(''(?i)secrets'') && b.block.group.matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"),
      b.path + ''.group: a group is stored and listed, so it cannot read secrets'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.queue) && !(b.block.queue in [''single'', ''max'',
      ''none''])))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.queue) && !(b.block.queue in [''single'', ''max'',
      ''none'']), b.path + ''.queue: must be one of single, max, none'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.queue) && b.block.queue != ''single'' && ["cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"].exists(key, key in b.block && (b.block[key] == true || b.block[key] == ''true''))))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.queue) && b.block.queue != ''single'' && ["cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"].exists(key, key in b.block && (b.block[key] == true || b.block[key] == ''true'')),
      b.path + ''.cancelInProgress: it cannot be true with queue: max or none'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.weight) && !(type(b.block.weight) == double &&
      b.block.weight > -1e18 && b.block.weight < 1e18 && double(int(b.block.weight)) == b.block.weight ? string(int(b.block.weight))
      : type(b.block.weight) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.weight) : '''').matches(''^(all|[+]?0*[1-9][0-9]*)$|[$][{][{]'')))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.weight) && !(type(b.block.weight) == double &&
      b.block.weight > -1e18 && b.block.weight < 1e18 && double(int(b.block.weight)) == b.block.weight ? string(int(b.block.weight))
      : type(b.block.weight) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.weight) : '''').matches(''^(all|[+]?0*[1-9][0-9]*)$|[$][{][{]''),
      b.path + ''.weight: must be a whole number above 0 or all'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.priority) && !(type(b.block.priority) == double
      && b.block.priority > -1e18 && b.block.priority < 1e18 && double(int(b.block.priority)) == b.block.priority ? string(int(b.block.priority))
      : type(b.block.priority) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.priority) : '''').matches(''^([-+]?[0-9]{1,18})$|[$][{][{]'')))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.priority) && !(type(b.block.priority) == double
      && b.block.priority > -1e18 && b.block.priority < 1e18 && double(int(b.block.priority)) == b.block.priority ? string(int(b.block.priority))
      : type(b.block.priority) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.priority) : '''').matches(''^([-+]?[0-9]{1,18})$|[$][{][{]''),
      b.path + ''.priority: must be a whole number of at most 18 digits'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.listed.exists(field, field.exists(b, field.exists(other, other.index < b.index && other.key ==
      b.key)))'
    messageExpression: 'variables.listed.map(field, field.map(b, field.exists(other, other.index < b.index && other.key ==
      b.key), b.path + ''.group: this group is listed twice; for more places, give it a weight'')).filter(found, found.size()
      > 0)[0][0]'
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
